package dev.belay.benchmarks.recording;

import dev.belay.Effect;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** One line of a note, read from the text that a model is sent. */
public record NoteLine(String text) {
    /** The messages that the model has not yet replied to. */
    public static List<ChatMessage> sinceLastReply(List<ChatMessage> messages) {
        int start = messages.size();
        while (start > 0 && !(messages.get(start - 1) instanceof AiMessage)) {
            start--;
        }
        return messages.subList(start, messages.size());
    }

    /** As the contract says, a note starts a message or a result, and ends at a blank line. */
    public static List<NoteLine> in(List<ChatMessage> messages) {
        return messages.stream()
                .map(NoteLine::textOf)
                .filter(text -> text.startsWith("[belay-note]"))
                .flatMap(text -> text.lines().skip(1).takeWhile(line -> !line.isEmpty()))
                .map(NoteLine::new)
                .toList();
    }

    private static String textOf(ChatMessage message) {
        if (message instanceof ToolExecutionResultMessage result) {
            return result.text();
        }
        return message instanceof UserMessage user ? user.singleText() : "";
    }

    public String operationId() {
        return field("operation_id").orElseThrow();
    }

    public boolean isBlocked() {
        return Outcome.Status.valueOf(field("status").orElseThrow()) == Outcome.Status.BLOCKED;
    }

    public Effect effect() {
        return Effect.valueOf(field("side_effect_status").orElseThrow());
    }

    public boolean asksForACheck() {
        return field("next_action").equals(Optional.of(NextAction.CHECK_OPERATION.name()));
    }

    /** The call that checks this line's operation. */
    public ToolExecutionRequest check() {
        return ScriptedModel.call("check_operation", "{\"operation_id\":\"" + operationId() + "\"}");
    }

    private Optional<String> field(String name) {
        return Pattern.compile("\\b" + name + ": (\\S+)")
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .findFirst();
    }
}
