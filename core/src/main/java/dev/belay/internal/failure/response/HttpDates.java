package dev.belay.internal.failure.response;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;

/** The three date formats of RFC 9110. */
final class HttpDates {
    private static final DateTimeFormatter ASCTIME = DateTimeFormatter.ofPattern("MMM d HH:mm:ss uuuu", Locale.US);

    private HttpDates() {}

    static Optional<Instant> parse(String text, Instant now) {
        // The weekday adds nothing, and a wrong one would make the JDK refuse the date. Go's servers write UTC for GMT.
        String date =
                text.replaceFirst("^[A-Za-z]++,? *+", "").replaceAll(" ++", " ").replace("UTC", "GMT");
        try {
            if (!date.isEmpty() && Character.isLetter(date.charAt(0))) {
                return Optional.of(LocalDateTime.parse(date, ASCTIME).toInstant(ZoneOffset.UTC));
            }
            return Optional.of(
                    date.indexOf('-') == 2
                            ? rfc850(date, now.atOffset(ZoneOffset.UTC).toLocalDateTime())
                            : DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from));
        } catch (DateTimeParseException notADate) {
            return Optional.empty();
        }
    }

    private static Instant rfc850(String text, LocalDateTime now) {
        DateTimeFormatter format = new DateTimeFormatterBuilder()
                .appendPattern("dd-MMM-")
                .appendValueReduced(ChronoField.YEAR, 2, 4, now.getYear() - 49)
                .appendPattern(" HH:mm:ss 'GMT'")
                .toFormatter(Locale.US);
        LocalDateTime date = LocalDateTime.parse(text, format);
        return (date.isAfter(now.plusYears(50)) ? date.minusYears(100) : date).toInstant(ZoneOffset.UTC);
    }
}
