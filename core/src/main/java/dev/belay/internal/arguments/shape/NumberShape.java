package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.internal.arguments.json.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The numeric types. Each takes a JSON number, or the same digits in a string. */
public enum NumberShape implements Shape {
    BYTE(Byte.class, Byte.MIN_VALUE, Byte.MAX_VALUE),
    SHORT(Short.class, Short.MIN_VALUE, Short.MAX_VALUE),
    INT(Integer.class, Integer.MIN_VALUE, Integer.MAX_VALUE),
    LONG(Long.class, Long.MIN_VALUE, Long.MAX_VALUE),
    FLOAT(Float.class, 0, 0),
    DOUBLE(Double.class, 0, 0),
    BIG_INTEGER(BigInteger.class, 0, 0),
    BIG_DECIMAL(BigDecimal.class, 0, 0);

    private static final Pattern NUMBER = Pattern.compile("[+-]?+(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?+\\d++)?+");

    private final Class<?> type;
    private final long min;
    private final long max;

    NumberShape(Class<?> type, long min, long max) {
        this.type = type;
        this.min = min;
        this.max = max;
    }

    public static Optional<Shape> of(Class<?> boxed) {
        return Stream.of(values())
                .filter(shape -> shape.type == boxed)
                .findAny()
                .map(Shape.class::cast);
    }

    @Override
    public String expected() {
        return switch (this) {
            case BYTE, SHORT, INT, LONG -> "a whole number from " + min + " to " + max + ", with no separators";
            case FLOAT, DOUBLE ->
                "a finite number in the range of a " + name().toLowerCase(Locale.ROOT) + ", like 1234.5";
            case BIG_INTEGER -> "a whole number with no separators, like \"1234\"";
            case BIG_DECIMAL -> "a decimal number with no separators or units, like \"1234.50\"";
        };
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, InputCheck input) {
        if (isUsual(sent, input)) {
            return sent;
        }
        BigDecimal number;
        if (sent.isNumber() && !isNotFinite(sent)) {
            number = decimal(sent);
        } else {
            String text = sent.isTextual() ? sent.textValue().strip() : "";
            if (!NUMBER.matcher(text).matches()) {
                return input.mismatch(this, at);
            }
            if (input.isTooLong(text, at)) {
                return Json.NODES.nullNode();
            }
            try {
                number = new BigDecimal(text);
            } catch (NumberFormatException exponentPastAnInt) {
                input.tooManyDigits(at);
                return Json.NODES.nullNode();
            }
        }
        if (input.isTooLong(number, at)) {
            return Json.NODES.nullNode();
        }
        JsonNode clean = convert(number);
        return clean == null ? input.mismatch(this, at) : clean;
    }

    @Override
    public boolean isClean(JsonToken token, JsonParser parser, InputCheck input) throws IOException {
        return switch (this) {
            case BYTE, SHORT, INT, LONG -> token == JsonToken.VALUE_NUMBER_INT && holds(parser.getLongValue());
            case FLOAT, DOUBLE -> false;
            case BIG_INTEGER, BIG_DECIMAL -> isPlainDecimal(parser.getText(), input);
        };
    }

    private boolean holds(long whole) {
        return whole >= min && whole <= max;
    }

    /** Spots the usual forms without parsing them. */
    private boolean isUsual(JsonNode sent, InputCheck input) {
        if (this == BIG_DECIMAL) {
            return sent.isTextual() && isPlainDecimal(sent.textValue(), input);
        }
        return min < max && (sent.isInt() || sent.isLong()) && holds(sent.longValue());
    }

    private static boolean isPlainDecimal(String text, InputCheck input) {
        int point = text.indexOf('.');
        for (int i = 0; i < text.length(); i++) {
            if (i != point && (text.charAt(i) < '0' || text.charAt(i) > '9')) {
                return false;
            }
        }
        return input.isShort(text) && point != 0 && point != text.length() - 1;
    }

    private static boolean isNotFinite(JsonNode number) {
        return (number.isDouble() || number.isFloat()) && !Double.isFinite(number.doubleValue());
    }

    private @Nullable JsonNode convert(BigDecimal number) {
        try {
            return switch (this) {
                case BYTE, SHORT, INT, LONG -> {
                    long whole = number.longValueExact();
                    yield holds(whole) ? describe(whole) : null;
                }
                case FLOAT -> unlessOutOfRange(describe(number.floatValue()), number);
                case DOUBLE -> unlessOutOfRange(describe(number.doubleValue()), number);
                case BIG_INTEGER -> describe(number.toBigIntegerExact());
                case BIG_DECIMAL -> describe(number);
            };
        } catch (ArithmeticException fractionOrOverflow) {
            return null;
        }
    }

    private static @Nullable JsonNode unlessOutOfRange(JsonNode rounded, BigDecimal exact) {
        return isNotFinite(rounded) || (rounded.doubleValue() == 0 && exact.signum() != 0) ? null : rounded;
    }

    @Override
    public JsonNode describe(Object value) {
        Number number = (Number) value;
        return switch (this) {
            case BYTE, SHORT, INT, LONG -> Json.NODES.numberNode(number.longValue());
            case FLOAT -> Json.NODES.numberNode(number.floatValue());
            case DOUBLE -> Json.NODES.numberNode(number.doubleValue());
            case BIG_INTEGER, BIG_DECIMAL -> Json.NODES.textNode(number.toString());
        };
    }

    /** The number that a clean value stands for. */
    public BigDecimal number(JsonNode clean) {
        return switch (this) {
            case BYTE, SHORT, INT, LONG -> clean.decimalValue();
            case FLOAT -> decimal(describe(clean.floatValue()));
            case DOUBLE -> decimal(describe(clean.doubleValue()));
            case BIG_INTEGER, BIG_DECIMAL -> new BigDecimal(clean.asText());
        };
    }

    /** Takes the shortest digits that identify a binary fraction, which the JDK's own methods give only since 19. */
    private static BigDecimal decimal(JsonNode number) {
        if (number.isFloat()) {
            return new BigDecimal(NumberOutput.toString(number.floatValue(), true));
        }
        return number.isDouble()
                ? new BigDecimal(NumberOutput.toString(number.doubleValue(), true))
                : number.decimalValue();
    }

    @Override
    public void signature(Signature out) {
        out.add(type.getSimpleName());
    }
}
