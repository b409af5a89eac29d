package dev.belay.failure;

import dev.belay.Attempt;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** One tool of each kind. All do whatever the test says. */
class ScriptedTools {
    interface Work {
        void run(int entry) throws Exception;
    }

    /** The key of each entry into a tool. */
    final List<String> keys = new CopyOnWriteArrayList<>();

    private volatile Work work = entry -> {};

    void does(Work work) {
        this.work = work;
        keys.clear();
    }

    void fails(Exception error) {
        does(entry -> {
            throw error;
        });
    }

    @Tool("Reads")
    @ReadOnly(dependency = "prices")
    String quote(String id, Attempt attempt) throws Exception {
        return enter(attempt);
    }

    @Tool("Sends one request")
    @SideEffect(singleChange = true, dependency = "payments")
    String pay(String id, Attempt attempt) throws Exception {
        return enter(attempt);
    }

    @Tool("May make several changes")
    @SideEffect(dependency = "payments")
    String checkOut(String id, Attempt attempt) throws Exception {
        return enter(attempt);
    }

    @Tool("Sends one request, with a key")
    @SideEffect(singleChange = true)
    @Idempotent
    String charge(String id, Attempt attempt) throws Exception {
        return enter(attempt);
    }

    private String enter(Attempt attempt) throws Exception {
        keys.add(attempt.idempotencyKey());
        work.run(keys.size());
        return "done";
    }
}
