package dev.belay.ledger;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Side effects that always work, for tests in which the ledger does not. */
public class Till {
    final Queue<String> paid = new ConcurrentLinkedQueue<>();
    volatile Runnable whilePaying = () -> {};

    @Tool
    @SideEffect(singleChange = true)
    public String pay(String id) {
        paid.add(id);
        whilePaying.run();
        return "paid " + id;
    }

    @Tool
    @SideEffect(singleChange = true)
    public String unlock(String id, @Sensitive String pin) {
        return "unlocked " + id;
    }

    static String id(String id) {
        return "{\"id\":\"" + id + "\"}";
    }

    /** Pays in a conversation of its own. */
    static Outcome turn(Belay belay, String id) {
        try (Task task = belay.task(Caller.conversation(id))) {
            return task.call("pay", id(id));
        }
    }
}
