package dev.belay.benchmarks.ordinary;

import dev.belay.benchmarks.ordinary.Tally.Count;
import dev.belay.benchmarks.recording.Conversation;
import dev.belay.benchmarks.recording.Conversation.Call;
import dev.belay.benchmarks.recording.NoteLine;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The model of one conversation, which counts what it meets. It makes the recorded calls, one in a reply. It also makes each
 * check that a note asks for, and then sends once more a call that was blocked for want of that check.
 */
final class Replay implements ChatModel {
    private static final String ANSWER = "Anything else?";

    private final AirlineTools tools;
    private final Tally tally;
    private final Deque<Call> plan = new ArrayDeque<>();
    private final Deque<NoteLine> checks = new ArrayDeque<>();
    private final Set<String> checked = new HashSet<>();
    private final Set<String> notices = new HashSet<>();
    /** The actions whose last call in this turn the airline did not carry out. */
    private final Set<String> leftUndone = new HashSet<>();

    private String place = "";
    private @Nullable Call sent;
    private int rounds;

    Replay(AirlineTools tools, Tally tally) {
        this.tools = tools;
        this.tally = tally;
    }

    /** Plays one turn through an assistant that has this model. */
    void play(String place, List<Call> turn, UnaryOperator<String> assistant) {
        this.place = place;
        plan.addAll(turn);
        checked.clear();
        leftUndone.clear();
        rounds = 0;

        String answer = assistant.apply("Go on.");

        if (!plan.isEmpty()) {
            throw new IllegalStateException(place + " ended before its calls were made: " + answer);
        }
        for (int round = turn.size() + 1; round < rounds; round++) {
            tally.add(Count.EXTRA_ROUNDS, place);
        }
        boolean hasNotice = !answer.equals(ANSWER);
        count(Count.NOTICES, hasNotice);
        count(Count.NEEDLESS_NOTICES, hasNotice && leftUndone.isEmpty());
        count(Count.MISSING_NOTICES, !hasNotice && !leftUndone.isEmpty());
        count(Count.REPEATED_NOTICES, hasNotice && !notices.add(answer));
    }

    @Override
    public ChatResponse doChat(ChatRequest request) {
        rounds++;
        List<ChatMessage> news = NoteLine.sinceLastReply(request.messages());
        List<NoteLine> lines = NoteLine.in(news);
        lines.stream()
                .filter(line -> line.asksForACheck() && checked.add(line.operationId()))
                .forEach(checks::add);
        if (sent != null) {
            countResult(sent, ((ToolExecutionResultMessage) news.get(0)).text());
            if (!checks.isEmpty() && lines.get(0).isBlocked()) {
                plan.addFirst(sent);
            }
            sent = null;
        }
        return ChatResponse.builder()
                .aiMessage(checks.isEmpty() && plan.isEmpty() ? AiMessage.from(ANSWER) : AiMessage.from(nextCall()))
                .build();
    }

    private ToolExecutionRequest nextCall() {
        if (!checks.isEmpty()) {
            return checks.remove().check();
        }
        Call call = plan.remove();
        sent = call;
        tools.expect(call);
        return ScriptedModel.call(call.name(), call.arguments());
    }

    private void countResult(Call call, String result) {
        boolean gotTheReason = call.wasRefused() && result.contains(AirlineTools.wordsOf(call));
        count(Count.BLOCKED_CALLS, !tools.wasReached() && !gotTheReason);
        count(Count.HIDDEN_REASONS, call.wasRefused() && !gotTheReason);
        if (Conversation.changes(call.name())) {
            if (tools.wasReached() && !call.wasRefused()) {
                leftUndone.remove(AirlineTools.actionOf(call));
            } else {
                leftUndone.add(AirlineTools.actionOf(call));
            }
        }
    }

    private void count(Count count, boolean happened) {
        if (happened) {
            tally.add(count, place);
        }
    }
}
