package dev.belay.langchain4j;

import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.ToolResult;
import dev.langchain4j.data.image.Image;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.TextContent;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** The text of a tool's result message. It is never blank, and says when the call failed: few providers carry a flag. */
final class ResultText {
    private ResultText() {}

    /** As in LangChain4j, a tool that returns an image or other contents has them shown as they are. */
    static List<Content> contents(ToolResult<Object> result, int maxBytes) {
        Outcome outcome = result.outcome();
        // A sensitive result is written as a string, and an invalid one is not written at all.
        boolean shown = outcome.status() == Outcome.Status.SUCCEEDED
                && outcome.output().filter(json -> !json.startsWith("\"")).isPresent();
        List<Content> own = result.value()
                .filter(unused -> shown)
                .map(ResultText::contentsOf)
                .orElse(List.of());
        return own.isEmpty()
                ? List.of(TextContent.from(of(outcome, maxBytes)))
                : own.stream()
                        .map(part ->
                                part instanceof TextContent text ? TextContent.from(cut(text.text(), maxBytes)) : part)
                        .toList();
    }

    private static List<Content> contentsOf(Object value) {
        if (value instanceof Image image) {
            return List.of(ImageContent.from(image));
        }
        Collection<?> parts = value instanceof Collection<?> many
                ? many
                : value instanceof Content[] array ? Arrays.asList(array) : List.of(value);
        return parts.stream().allMatch(Content.class::isInstance)
                ? parts.stream().map(Content.class::cast).toList()
                : List.of();
    }

    private static String of(Outcome outcome, int maxBytes) {
        String output = outcome.output()
                .filter(json -> !json.equals("null"))
                .map(JsonText::unquote)
                .filter(text -> !text.isBlank())
                .orElse("");
        String detail = cut(output.isEmpty() ? outcome.message().orElse("") : output, maxBytes);
        if (outcome.status() == Outcome.Status.SUCCEEDED && !output.isEmpty()) {
            return detail;
        }
        if (!Notes.isNeeded(outcome)) {
            // A read's empty answer is data like any other, and its JSON is not blank.
            return cut(outcome.output().orElse("null"), maxBytes);
        }
        return summary(outcome)
                + outcome.retryAfter().map(ResultText::comeBack).orElse("")
                + (detail.isBlank() ? "" : "\n" + detail);
    }

    private static String summary(Outcome outcome) {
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
            case AWAITING_APPROVAL -> "Not done yet: it awaits approval.";
            case IN_PROGRESS -> "Not confirmed: it is still in progress.";
            // Only a withdrawal fails an operation and lets the task go on.
            case FAILED ->
                outcome.nextAction() == NextAction.CONTINUE
                        ? "Cancelled: it was not done, and will not be."
                        : "Failed.";
            case TOOL_UNAVAILABLE ->
                Notes.isOnlyUnsent(outcome) ? "This request was not sent." : "Failed: the tool is unavailable.";
            case OUTCOME_UNKNOWN, NEEDS_REVIEW -> "Not confirmed: it may or may not have happened.";
            case BLOCKED -> "The call was not sent, because of another operation.";
        };
    }

    private static String comeBack(Duration wait) {
        return " It can be tried again in " + wait.plusMillis(999).toSeconds() + " seconds.";
    }

    private static String cut(String text, int maxBytes) {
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
