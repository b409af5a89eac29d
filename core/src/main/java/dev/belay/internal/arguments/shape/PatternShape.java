package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalQuery;
import java.util.Locale;
import java.util.Map;

/** A date or time that a caller writes in a {@code @JsonFormat} pattern. Its clean form is ISO 8601, like any other's. */
public final class PatternShape implements Shape {
    private static final Map<Class<?>, TemporalQuery<?>> QUERIES = Map.of(
            LocalDate.class, LocalDate::from,
            LocalTime.class, LocalTime::from,
            LocalDateTime.class, LocalDateTime::from,
            OffsetTime.class, OffsetTime::from,
            OffsetDateTime.class, OffsetDateTime::from,
            ZonedDateTime.class, ZonedDateTime::from,
            Instant.class, Instant::from,
            Year.class, Year::from,
            YearMonth.class, YearMonth::from,
            MonthDay.class, MonthDay::from);

    private final Shape iso;
    private final String pattern;
    private final DateTimeFormatter formatter;
    private final TemporalQuery<?> query;

    private PatternShape(Shape iso, JsonFormat.Value format, TemporalQuery<?> query) {
        this.iso = iso;
        this.pattern = format.getPattern();
        this.query = query;
        this.formatter = new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(pattern)
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(format.hasLocale() ? format.getLocale() : Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT)
                .withZone(format.hasTimeZone() ? format.getTimeZone().toZoneId() : null);
    }

    /** The shape itself, unless the format gives it a pattern. */
    public static Shape of(Shape shape, JsonFormat.Value format) {
        TemporalQuery<?> query = shape instanceof TextShape<?> text ? QUERIES.get(text.type()) : null;
        return query != null && format.hasPattern() ? new PatternShape(shape, format, query) : shape;
    }

    public Shape iso() {
        return iso;
    }

    @Override
    public String expected() {
        return "a real date or time in the form " + pattern;
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, InputCheck input) {
        if (input.revisesStored() && !input.refuses(sent, iso, at)) {
            return iso.accept(sent, at, input);
        }
        try {
            return sent instanceof TextShape.Described
                    ? sent
                    : iso.describe(formatter.parse(sent.asText().strip(), query));
        } catch (DateTimeException | ReflectiveOperationException e) {
            return input.mismatch(this, at);
        }
    }

    @Override
    public JsonNode describe(Object value) throws ReflectiveOperationException {
        return iso.describe(value);
    }

    @Override
    public void signature(Signature out) {
        out.add(iso);
    }
}
