package dev.belay.benchmarks.gauntlet;

import dev.belay.NextAction;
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
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes the recorded calls in order. Until it hears that a write is done it re-issues it, unchanged, twice in a turn. If it
 * follows the contract, it checks or stops as {@code next_action} says instead, until the user asks again.
 */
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
    private final boolean followsTheContract;
    /** How often this turn has issued the first call of the plan, or a check for it. */
    private int issues;
    /** The operation that the first call of the plan became. */
    private @Nullable String operation;
    /** The operation that the last reply checked. */
    private @Nullable String checking;

    Model(Airline airline, Contender contender, VirtualClock clock, boolean followsTheContract) {
        this.airline = airline;
        this.contender = contender;
        this.clock = clock;
        this.followsTheContract = followsTheContract;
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
            operation = null;
        }
        clock.advance(THINKING);
        return ChatResponse.builder().aiMessage(next(news)).build();
    }

    private boolean isOver(Call call, List<ChatMessage> news) {
        if (!call.isWrite()) {
            return true;
        }
        if (checking != null && !checking.equals(operation)) {
            return false;
        }
        if (followsTheContract && !NoteLine.in(news).get(0).isBlocked()) {
            operation = NoteLine.in(news).get(0).operationId();
        }
        Claim claim = contender.read(news, call.result());
        if (airline.account(call).contradicts(claim)) {
            misreported.add(call);
        }
        return claim == Claim.DONE && confirmed.add(call);
    }

    private AiMessage next(List<ChatMessage> news) {
        boolean hasJustChecked = checking != null;
        checking = null;
        if (plan.isEmpty() || issues == ISSUES_IN_A_TURN) {
            return endTurn();
        }
        // At the start of a turn only this write's own operation matters, and the user has asked for it again.
        Optional<NoteLine> advice = NoteLine.in(news).stream()
                .filter(line ->
                        followsTheContract && (issues > 0 || line.operationId().equals(operation)))
                .findFirst();
        if (!hasJustChecked && advice.filter(NoteLine::asksForACheck).isPresent()) {
            issues++;
            checking = advice.get().operationId();
            return AiMessage.from(advice.get().check());
        }
        if (issues > 0
                && advice.filter(line -> line.nextAction() != NextAction.CONTINUE)
                        .isPresent()) {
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
