package dev.belay.testkit.conformance;

import dev.belay.spi.agent.Message.Call;
import dev.belay.testkit.conformance.AgentConformance.Model;
import dev.belay.testkit.conformance.AgentConformance.Reply;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;

/** A model that gives the replies which a test has queued, and fails once it has none. Thread-safe. */
final class Script implements Model {
    private final Queue<Reply> replies = new ArrayDeque<>();
    private final List<List<String>> requests = new ArrayList<>();

    Script calls(Call call) {
        return saysAndCalls("", call);
    }

    synchronized Script saysAndCalls(String text, Call call) {
        replies.add(new Reply(text, Optional.of(new Call("call_" + UUID.randomUUID(), call.name(), call.arguments()))));
        return this;
    }

    synchronized Script says(String text) {
        replies.add(new Reply(text, Optional.empty()));
        return this;
    }

    @Override
    public synchronized Reply reply(List<String> request) {
        requests.add(List.copyOf(request));
        if (replies.isEmpty()) {
            throw new IllegalStateException("The script has no reply to request " + requests.size());
        }
        return replies.remove();
    }

    synchronized int requests() {
        return requests.size();
    }

    /** All the text of a request. The first is number 0. */
    synchronized String sentIn(int request) {
        return String.join("\n", texts(request));
    }

    /** The text that a request has and the one before it had not. An adapter may put a note anywhere. */
    synchronized String addedIn(int request) {
        List<String> added = new ArrayList<>(texts(request));
        texts(request - 1).forEach(added::remove);
        return String.join("\n", added);
    }

    private List<String> texts(int request) {
        if (request >= requests.size()) {
            throw new AssertionError("The model should have had " + (request + 1) + " requests, but had " + requests);
        }
        return requests.get(request);
    }
}
