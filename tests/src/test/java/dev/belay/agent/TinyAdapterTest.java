package dev.belay.agent;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.agent.TinyAdapter.Line;
import dev.belay.spi.agent.Agent;
import dev.belay.testkit.conformance.AgentConformance;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;

/** The conformance suite, as the author of another adapter runs it. */
class TinyAdapterTest extends AgentConformance {
    @Override
    protected Assistant assistant(Belay belay, Model model) {
        Agent agent = Agent.builder(belay).build(belay.tools());
        Map<String, TinyAdapter> chats = new ConcurrentHashMap<>();
        return (conversation, message) -> {
            TinyAdapter adapter = chats.computeIfAbsent(conversation, id -> adapter(agent, model));
            return blocking(() -> chat(adapter, conversation, message));
        };
    }

    private static TinyAdapter adapter(Agent agent, Model model) {
        return new TinyAdapter(agent, lines -> {
            List<String> request = new ArrayList<>();
            lines.forEach(line -> request.add(line.text()));
            agent.tools().forEach(tool -> request.add(Agent.defuse(tool.description())));
            Reply reply = model.reply(request);
            return reply.call()
                    .map(call -> new Line("ASSISTANT", call.name(), call.arguments(), Map.of()))
                    .orElse(new Line("ASSISTANT", "", reply.text(), Map.of()));
        });
    }

    private static String chat(TinyAdapter adapter, String conversation, String message) throws ExecutionException {
        try {
            return adapter.chat(Caller.conversation(conversation), message);
        } catch (Throwable failure) {
            throw new ExecutionException(failure);
        }
    }
}
