package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import dev.belay.InputLimits;
import dev.belay.internal.arguments.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Parses what a caller sent: strictly, within the limits, and with no repair. Thread-safe. */
public final class StrictParser {
    private static final int SIGN_POINT_AND_EXPONENT = 16;

    private final InputLimits limits;
    private final ObjectReader trees;

    public StrictParser(InputLimits limits) {
        this.limits = limits;
        StreamReadConstraints constraints = Json.UNLIMITED
                .rebuild()
                .maxNestingDepth(limits.depth())
                .maxNumberLength(longestNumber(limits))
                .build();
        this.trees = Json.exact(constraints).build().readerFor(JsonNode.class);
    }

    InputLimits limits() {
        return limits;
    }

    /** Parses a call's arguments, of which nothing, {@code null} and their quoted forms all mean {@code {}}. */
    JsonNode arguments(@Nullable String json, Place at, Problems problems) {
        String text = json == null ? "" : json;
        if (isTooLarge(text)) {
            return problems.add(at, "must be at most " + limits.argumentBytes() + " bytes");
        }
        JsonNode sent = parse(text.startsWith("\uFEFF") ? text.substring(1) : text, at, problems);
        if (sent.isTextual()) {
            sent = parse(sent.textValue(), at, problems);
        }
        if (sent.isNull() || sent.isMissingNode()) {
            return Json.NODES.objectNode();
        }
        return sent.isObject() ? sent : problems.add(at, "must be a JSON object");
    }

    /** The tokens of a text, under the limits; null if it is past the limit on size. */
    @Nullable
    public JsonParser open(String text) throws IOException {
        return isTooLarge(text) ? null : trees.createParser(text);
    }

    /** Parses exactly one value. Blank text gives the missing node. */
    JsonNode parse(String text, Place at, Problems problems) {
        try (JsonParser parser = trees.createParser(text)) {
            try {
                JsonNode value = parser.nextToken() == null ? Json.NODES.missingNode() : trees.readValue(parser);
                int end = (int) parser.currentLocation().getCharOffset();
                return text.substring(end).isBlank()
                        ? value
                        : problems.add(at, "must be one JSON value, but more text follows character " + end);
            } catch (IOException | NumberFormatException e) {
                problems.add(at, explain(e, parser, at), e);
                return Json.NODES.nullNode();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    // Jackson's own messages quote the input, which may be sensitive.
    private String explain(Exception failure, JsonParser parser, Place at) throws IOException {
        long position = parser.currentLocation().getCharOffset();
        if (failure instanceof JsonEOFException) {
            return "must be complete JSON, but the text stops early, at character " + position;
        }
        if (failure instanceof MismatchedInputException) {
            String name = parser.currentName();
            return "must name each property once, but repeats "
                    + (name == null || at.secret() ? "one" : Place.ARGUMENTS.key(name))
                    + " near character " + position;
        }
        if (parser.getParsingContext().getNestingDepth() > limits.depth()) {
            return depthRule(limits);
        }
        if (failure instanceof StreamConstraintsException || failure instanceof NumberFormatException) {
            return "must hold no number of more than " + limits.numberDigits() + " digits";
        }
        return "must be valid JSON, but is not near character " + position
                + " (use double quotes, and no code fence, comments, trailing commas or NaN)";
    }

    private boolean isTooLarge(String text) {
        int limit = limits.argumentBytes();
        return text.length() > limit
                || (text.length() > limit / 3 && text.getBytes(StandardCharsets.UTF_8).length > limit);
    }

    static int longestNumber(InputLimits limits) {
        return (int) Math.min(Integer.MAX_VALUE, (long) limits.numberDigits() + SIGN_POINT_AND_EXPONENT);
    }

    static String depthRule(InputLimits limits) {
        return "must nest at most " + limits.depth() + " levels deep";
    }
}
