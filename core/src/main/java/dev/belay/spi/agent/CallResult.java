package dev.belay.spi.agent;

import dev.belay.BlockRule;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.ToolResult;
import dev.belay.internal.JsonText;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What to tell the model about one call. Immutable. */
public final class CallResult {
    private final Message.Call call;
    private final Outcome outcome;
    private final Optional<Object> value;
    private final int maxBytes;

    CallResult(Message.Call call, ToolResult<Object> result, int maxBytes) {
        this.call = call;
        this.outcome = result.outcome();
        this.value = result.value();
        this.maxBytes = maxBytes;
    }

    /** For an adapter that has a task but no {@link Turn}, such as a server of tools. */
    public static CallResult of(AgentTask task, Message.Call call, Outcome outcome) {
        return new CallResult(
                call,
                new ToolResult<>(outcome, Optional.empty()),
                task.inputLimits().shownResultBytes());
    }

    public Message.Call call() {
        return call;
    }

    public Outcome outcome() {
        return outcome;
    }

    /** Whether the tool has just run and its result is valid. No other result may end a turn without the model. */
    public boolean isFreshSuccess() {
        return outcome.status() == Outcome.Status.SUCCEEDED
                && outcome.failureClass().isEmpty();
    }

    /** The object that the tool returned, for the application. */
    public Optional<Object> value() {
        return value;
    }

    /** The same object, if the model may be shown it in place of {@link #text()}, as with an image. */
    public Optional<Object> showableValue() {
        // A sensitive result is written as a string, and an invalid one is not written at all.
        boolean shown = outcome.status() == Outcome.Status.SUCCEEDED
                && outcome.output().filter(json -> !json.startsWith("\"")).isPresent();
        return shown ? value : Optional.empty();
    }

    /** What the result's message must store as its {@link Message#attributes()}. */
    public Map<String, Object> attributes() {
        return Notes.isNeeded(outcome) ? Map.of(Notes.ON_RESULT, Notes.line(outcome)) : Map.of();
    }

    /** The text of the result's message. It is never blank, and says when the call failed: few providers carry a flag. */
    public String text() {
        String output = outcome.output()
                .filter(json -> !json.equals("null"))
                .map(JsonText::unquote)
                .filter(text -> !text.isBlank())
                .orElse("");
        String detail = cut(output.isEmpty() ? outcome.message().orElse("") : output);
        if (outcome.status() == Outcome.Status.SUCCEEDED && !output.isEmpty()) {
            return detail;
        }
        if (!Notes.isNeeded(outcome)) {
            // A read's empty answer is data like any other, and its JSON is not blank.
            return cut(outcome.output().orElse("null"));
        }
        return summary() + (detail.isBlank() ? "" : "\n" + detail);
    }

    /** The text, defused and started by its note, for an adapter that cannot add to the model's request. */
    public String textWithNote() {
        Message result = new Message(
                Message.Role.TOOL, List.of(Notes.defuse(text())), List.of(call), null, 0, false, attributes());
        return Notes.onResult(result)
                .map(note -> Notes.prepend(note, result))
                .orElseGet(() -> Notes.markedAsOutput(result))
                .texts()
                .get(0);
    }

    private String summary() {
        return switch (outcome.status()) {
            case SUCCEEDED ->
                outcome.failureClass().isPresent()
                        ? "Done, but the result is not valid and is withheld."
                        : "Done, with no output.";
            case ALREADY_DONE ->
                "Already done"
                        + outcome.completedAt()
                                .map(at -> " at " + at.truncatedTo(ChronoUnit.SECONDS))
                                .orElse("") + ", and not done again.";
            case AWAITING_APPROVAL ->
                outcome.nextAction() == NextAction.WAIT_FOR_USER
                        ? "Not done yet: it awaits the user's confirmation."
                        : "Not done yet: it awaits approval.";
            case ACCEPTED -> "Started, and not finished yet. Tell the user so, and do not send it again.";
            case UNDONE -> "It was done, and has since been undone.";
            case IN_PROGRESS -> "Not confirmed: it is still in progress.";
            // Only a withdrawal fails an operation and lets the task go on.
            case FAILED ->
                outcome.nextAction() == NextAction.CONTINUE
                        ? "Cancelled: it was not done, and will not be."
                        : "Failed" + reason() + ".";
            case TOOL_UNAVAILABLE ->
                Notes.isOnlyUnsent(outcome) ? "This request was not sent." : "Failed: the tool is unavailable.";
            case OUTCOME_UNKNOWN, NEEDS_REVIEW -> "Not confirmed: it may or may not have happened.";
            case BLOCKED ->
                outcome.blockRule().equals(Optional.of(BlockRule.REPLACED))
                        ? "Not sent as asked: an approver edited the request. The note is about the edited one."
                        : "The call was not sent, because of another operation.";
        };
    }

    /** What the class of the failure says, where the tool gave no words of its own. */
    private String reason() {
        if (outcome.message().filter(message -> !message.isBlank()).isPresent()) {
            return "";
        }
        return switch (outcome.failureClass().orElse(FailureClass.UNCLASSIFIED)) {
            case NOT_FOUND -> ": it was not found";
            case REJECTED -> ": the request was refused";
            case CONFLICT -> ": it conflicts with the current state";
            case DENIED -> ": it is not permitted";
            case INVALID_INPUT -> ": the arguments were refused";
            case INVALID_OUTPUT -> ": the result is not valid and is withheld";
            case UNSUPPORTED -> ": it is not supported";
            default -> "";
        };
    }

    /** Cuts a text to the length that the model may be shown of a result, and says so in it. */
    public String cut(String text) {
        if (text.length() <= maxBytes / 3) {
            return text;
        }
        CharBuffer rest = CharBuffer.wrap(text);
        // The encoder stops at a whole character when its buffer is full.
        StandardCharsets.UTF_8
                .newEncoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .encode(rest, ByteBuffer.allocate(maxBytes), true);
        if (!rest.hasRemaining()) {
            return text;
        }
        return text.substring(0, rest.position()) + "\n[Cut: these are the first " + rest.position() + " of "
                + text.length() + " characters.]";
    }
}
