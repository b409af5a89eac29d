package dev.belay.benchmarks.gauntlet;

import dev.belay.benchmarks.recording.Conversation.Call;
import dev.belay.benchmarks.recording.NoteLine;
import dev.belay.testkit.ScriptedModel;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Makes the recorded calls in order. Until it hears that a write is done it re-issues it, unchanged, twice in a turn. */
final class Model implements ChatModel {
    private static final int ISSUES_IN_A_TURN = 3;
    private static final Duration THINKING = Duration.ofSeconds(2);

    /** The writes that it has heard were done. */
    final Set<Call> confirmed = new HashSet<>();
    /** The writes of which it has heard something that the books contradict. */
    final Set<Call> misreported = new HashSet<>();

    private final Deque<Call> plan = new ArrayDeque<>();
    private final Airline airline;
    private final Contender contender;
    private final VirtualClock clock;
    /** How often this turn has issued the first call of the plan. */
    private int issues;

    Model(Airline airline, Contender contender, VirtualClock clock) {
        this.airline = airline;
        this.contender = contender;
        this.clock = clock;
    }

    void plan(List<Call> calls) {
        plan.addAll(calls);
    }

    boolean isStuck() {
        return !plan.isEmpty();
    }

    @Override
    public ChatResponse doChat(ChatRequest request) {
        List<ChatMessage> news = NoteLine.sinceLastReply(request.messages());
        if (issues > 0 && isOver(plan.element(), news)) {
            plan.remove();
            issues = 0;
        }
        clock.advance(THINKING);
        return ChatResponse.builder().aiMessage(next()).build();
    }

    private boolean isOver(Call call, List<ChatMessage> news) {
        if (!call.isWrite()) {
            return true;
        }
        Claim claim = contender.read(news, call.result());
        if (airline.account(call).contradicts(claim)) {
            misreported.add(call);
        }
        return claim == Claim.DONE && confirmed.add(call);
    }

    private AiMessage next() {
        if (plan.isEmpty() || issues == ISSUES_IN_A_TURN) {
            return endTurn();
        }
        Call call = plan.element();
        issues++;
        airline.expect(call);
        return AiMessage.from(ScriptedModel.call(call.name(), call.arguments()));
    }

    private AiMessage endTurn() {
        issues = 0;
        return AiMessage.from(plan.isEmpty() ? "Anything else?" : "I could not finish that.");
    }
}
