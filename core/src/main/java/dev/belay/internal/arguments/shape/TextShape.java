package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.deser.std.StdScalarDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.belay.internal.arguments.json.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.Currency;
import java.util.IllformedLocaleException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A type that is written as a string. The JDK's parsers read these, because Jackson's also take timestamps, drop the time
 * from a date, and move an offset to UTC.
 */
public record TextShape<T>(Class<T> type, String expected, Function<String, T> parse, Function<T, String> print)
        implements Shape {

    public static final TextShape<String> STRING =
            new TextShape<>(String.class, "a string", text -> text, text -> text);

    private static final DateTimeFormatter YEAR_MONTH = DateTimeFormatter.ofPattern("uuuu-MM", Locale.ROOT);
    private static final int DATE_LENGTH = "2031-03-09".length();

    private static final List<TextShape<?>> PARSED = List.of(
            new TextShape<>(Character.class, "a string of one character", TextShape::character, String::valueOf),
            new TextShape<>(
                    byte[].class, "a base64 string", Base64.getDecoder()::decode, Base64.getEncoder()::encodeToString),
            new TextShape<>(
                    YearMonth.class, "a month like 2031-03", text -> YearMonth.parse(text.strip()), YEAR_MONTH::format),
            new TextShape<>(CharSequence.class, "a string", text -> text, CharSequence::toString),
            new TextShape<>(Locale.class, "a language tag like en-GB", TextShape::locale, Locale::toLanguageTag),
            trimmed(
                    Currency.class,
                    "an ISO 4217 code like EUR",
                    text -> Currency.getInstance(text.toUpperCase(Locale.ROOT))),
            trimmed(UUID.class, "a UUID like 123e4567-e89b-12d3-a456-426614174000", TextShape::uuid),
            trimmed(URI.class, "a URI, with spaces and other special characters percent-encoded", TextShape::uri),
            trimmed(LocalDate.class, "a real date as year-month-day, like 2031-03-09", LocalDate::parse),
            trimmed(LocalTime.class, "a 24-hour time like 14:30:00", LocalTime::parse),
            trimmed(OffsetTime.class, "a time with an offset, like 14:30:00+01:00", OffsetTime::parse),
            dated(LocalDateTime.class, "no offset, like 2031-03-09T14:30:00", LocalDateTime::parse),
            dated(OffsetDateTime.class, "an offset, like 2031-03-09T14:30:00+01:00", OffsetDateTime::parse),
            dated(Instant.class, "an offset, like 2031-03-09T14:30:00Z", TextShape::instant),
            dated(ZonedDateTime.class, "a zone, like 2031-03-09T14:30:00+01:00[Europe/Paris]", ZonedDateTime::parse),
            trimmed(Duration.class, "an ISO 8601 duration like PT1H30M", Duration::parse),
            trimmed(Period.class, "an ISO 8601 period like P1Y2M3D", Period::parse),
            trimmed(Year.class, "a year like 2031", text -> Year.of(Integer.parseInt(text))),
            trimmed(MonthDay.class, "a month and day like --03-09", MonthDay::parse),
            trimmed(ZoneId.class, "a time zone like Europe/Paris", ZoneId::of),
            trimmed(ZoneOffset.class, "an offset like +01:00", ZoneOffset::of));

    /** Text that was made from a Java value. It is clean already, and must not be read by a date's pattern. */
    static final class Described extends TextNode {
        private static final long serialVersionUID = 1L;

        private Described(String text) {
            super(text);
        }
    }

    public static Optional<Shape> of(Class<?> boxed) {
        return Stream.concat(Stream.of(STRING), PARSED.stream())
                .filter(shape -> shape.type == boxed)
                .findAny()
                .map(Shape.class::cast);
    }

    /** Has Jackson bind each of these types, and the exact numbers, with the parser that accepted it. */
    public static SimpleModule deserializers() {
        SimpleModule module = new SimpleModule("belay-arguments")
                .addDeserializer(BigDecimal.class, deserializer(BigDecimal.class, BigDecimal::new))
                .addDeserializer(BigInteger.class, deserializer(BigInteger.class, BigInteger::new));
        PARSED.forEach(shape -> shape.addDeserializer(module));
        return module;
    }

    private static <T> JsonDeserializer<T> deserializer(Class<T> type, Function<String, T> parse) {
        return new StdScalarDeserializer<T>(type) {
            private static final long serialVersionUID = 1L;

            @Override
            public T deserialize(JsonParser parser, DeserializationContext context) throws IOException {
                return parse.apply(parser.getText());
            }
        };
    }

    private void addDeserializer(SimpleModule module) {
        module.addDeserializer(type, deserializer(type, parse));
        module.addKeyDeserializer(type, new KeyDeserializer() {
            @Override
            public Object deserializeKey(String key, DeserializationContext context) {
                return parse.apply(key);
            }
        });
    }

    public boolean isTemporal() {
        return Temporal.class.isAssignableFrom(type);
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, InputCheck input) {
        if (sent instanceof Described) {
            return sent;
        }
        JsonNode clean = sent;
        if (!sent.isTextual()) {
            // An id that looks like a number is often sent as one, and is taken as its digits. With an exponent, as in
            // 1E+21, the digits that were meant are not known.
            boolean hasOneSpelling = sent.isValueNode() && sent.asText().indexOf('E') < 0;
            if (!hasOneSpelling || type == byte[].class) {
                return input.mismatch(this, at);
            }
            clean = Json.NODES.textNode(sent.asText());
        }
        try {
            T unused = parse.apply(clean.textValue());
            return clean;
        } catch (IllegalArgumentException | DateTimeException | IllformedLocaleException e) {
            return input.mismatch(this, at);
        }
    }

    @Override
    public boolean isClean(JsonToken token, JsonParser parser, InputCheck input) {
        return token == JsonToken.VALUE_STRING && type != Character.class;
    }

    @Override
    public JsonNode describe(Object value) {
        return new Described(print.apply(type.cast(value)));
    }

    public String usualSpelling(String clean) {
        return print.apply(parse.apply(clean));
    }

    @Override
    public void signature(Signature out) {
        out.add(type.getSimpleName());
    }

    private static <T> TextShape<T> trimmed(Class<T> type, String expected, Function<String, T> parse) {
        return new TextShape<>(type, expected, text -> parse.apply(text.strip()), Object::toString);
    }

    /** RFC 3339 allows a space in place of the T. */
    private static <T> TextShape<T> dated(Class<T> type, String with, Function<String, T> parse) {
        return trimmed(
                type,
                "a real date and time with " + with,
                text -> parse.apply(text.indexOf(' ') == DATE_LENGTH ? text.replace(' ', 'T') : text));
    }

    private static Instant instant(String text) {
        return OffsetDateTime.parse(text).toInstant();
    }

    private static Locale locale(String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("No language");
        }
        return new Locale.Builder()
                .setLanguageTag(text.strip().replace('_', '-'))
                .build();
    }

    private static URI uri(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("No URI");
        }
        return URI.create(text);
    }

    private static Character character(String text) {
        if (text.length() != 1) {
            throw new IllegalArgumentException("Not one character");
        }
        return text.charAt(0);
    }

    private static UUID uuid(String text) {
        UUID uuid = UUID.fromString(text);
        // The JDK pads a group that has lost a digit.
        if (!uuid.toString().equalsIgnoreCase(text)) {
            throw new IllegalArgumentException("Not a whole UUID");
        }
        return uuid;
    }
}
