package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.InputLimits;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The state of checking one call's arguments: the problems so far, and what is left of the limits. Not thread-safe. */
public final class InputCheck {
    public final Problems problems = new Problems();
    private final StrictParser parser;
    private final InputLimits limits;
    private final boolean hasSecrets;
    private long zerosFromExponents;
    private boolean revisesStored;

    public InputCheck(StrictParser parser, boolean hasSecrets) {
        this.parser = parser;
        this.limits = parser.limits();
        this.hasSecrets = hasSecrets;
    }

    /** Says that the input was made from stored arguments, whose dates are ISO 8601 whatever pattern a model writes. */
    public InputCheck revisingStored() {
        revisesStored = true;
        return this;
    }

    boolean revisesStored() {
        return revisesStored;
    }

    public JsonNode arguments(@Nullable String json) {
        return parser.arguments(json, Place.ARGUMENTS.secretIf(hasSecrets), problems);
    }

    /** The value itself, or what it encodes if it is a string that starts with {@code opening}. */
    JsonNode decoded(JsonNode sent, String opening, Place at) {
        return sent.isTextual() && sent.textValue().stripLeading().startsWith(opening)
                ? parser.parse(sent.textValue(), at.secretIf(hasSecrets), problems)
                : sent;
    }

    /** The object that was sent, or null after noting that it is none. */
    @Nullable
    ObjectNode object(JsonNode sent, Shape shape, Place at) {
        if (isTooDeep(at)) {
            return null;
        }
        JsonNode value = decoded(sent, "{", at);
        if (value instanceof ObjectNode object) {
            return object;
        }
        if (!value.isNull()) {
            mismatch(shape, at);
        }
        return null;
    }

    /** Accepts a list's element or a map's value. */
    JsonNode member(JsonNode sent, Shape shape, boolean nullable, Place at) {
        if (!sent.isNull()) {
            return shape.accept(sent, at, this);
        }
        return nullable ? sent : problems.add(at, "must not be null; it must be " + shape.expected());
    }

    /** Whether the shape cannot take this scalar. No problem is noted. */
    boolean refuses(JsonNode scalar, Shape shape, Place at) {
        InputCheck trial = new InputCheck(parser, hasSecrets);
        JsonNode unused = shape.accept(scalar, at, trial);
        return !trial.problems.isEmpty();
    }

    JsonNode mismatch(Shape shape, Place at) {
        return problems.add(at, problems.isFull() ? "" : "must be " + shape.expected());
    }

    /** Whether a list or an object here is past the limit. The parser cannot see into those that arrive as strings. */
    boolean isTooDeep(Place at) {
        if (at.depth() < limits.depth()) {
            return false;
        }
        problems.add(at, StrictParser.depthRule(limits));
        return true;
    }

    /** Whether a number's text is so short that it is within the limit, provided that it has no exponent. */
    boolean isShort(String number) {
        return number.length() <= limits.numberDigits();
    }

    /** Whether a number's text is past the limit. Asked before parsing, whose cost is quadratic. */
    boolean isTooLong(String number, Place at) {
        return number.length() > StrictParser.longestNumber(limits) && tooManyDigits(at);
    }

    /** Whether a number, written out in full, is past the limit. */
    boolean isTooLong(BigDecimal number, Place at) {
        long scale = number.scale();
        long digits = scale < 0 ? number.precision() - scale : Math.max(number.precision(), scale);
        if (digits > limits.numberDigits()) {
            return tooManyDigits(at);
        }
        // Otherwise a list of 1e999 would grow to two hundred times the size that it was sent in.
        zerosFromExponents += digits - number.precision();
        if (zerosFromExponents > limits.argumentBytes()) {
            problems.add(at, "must keep the arguments within " + limits.argumentBytes() + " bytes when written out");
            return true;
        }
        return false;
    }

    boolean tooManyDigits(Place at) {
        problems.add(at, "must have at most " + limits.numberDigits() + " digits when written out");
        return true;
    }
}
