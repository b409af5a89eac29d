package dev.belay.internal.failure.response;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the lengths of time that services send. Signs, exponents and "NaN" are not among them. */
public final class Durations {
    private static final Pattern NUMBER = Pattern.compile("(?=\\.?\\d)0*+(\\d*+)(?:\\.(\\d{1,9})\\d*+)?");
    private static final Pattern NUMBER_AND_UNIT = Pattern.compile("([\\d.]++)(ms|h|m|s)");
    private static final Map<String, ChronoUnit> UNITS =
            Map.of("ms", ChronoUnit.MILLIS, "s", ChronoUnit.SECONDS, "m", ChronoUnit.MINUTES, "h", ChronoUnit.HOURS);

    /** Far beyond the longest wait that a Failure keeps, and far from overflow. */
    private static final Duration LONGEST = Duration.ofDays(10_000);

    private static final int MOST_DIGITS = 18;

    private Durations() {}

    /** Such as {@code 120} or {@code 1.5}. */
    public static Optional<Duration> of(String number, ChronoUnit unit) {
        Matcher parts = NUMBER.matcher(number);
        if (!parts.matches()) {
            return Optional.empty();
        }
        if (parts.group(1).length() > MOST_DIGITS) {
            return Optional.of(LONGEST);
        }
        BigDecimal nanos = new BigDecimal("0" + parts.group(1) + (parts.group(2) == null ? "" : "." + parts.group(2)))
                .multiply(BigDecimal.valueOf(unit.getDuration().toNanos()))
                .min(BigDecimal.valueOf(LONGEST.toNanos()));
        return Optional.of(
                Duration.ofNanos(nanos.setScale(0, RoundingMode.CEILING).longValue()));
    }

    /** Such as {@code 2.5s}, {@code 120ms} or {@code 6m0s}. */
    static Optional<Duration> withUnits(String text) {
        Matcher part = NUMBER_AND_UNIT.matcher(text);
        Optional<Duration> total = text.isEmpty() ? Optional.empty() : Optional.of(Duration.ZERO);
        for (int at = 0; at < text.length(); at = part.end()) {
            if (!part.region(at, text.length()).lookingAt()) {
                return Optional.empty();
            }
            Optional<Duration> amount = of(part.group(1), UNITS.getOrDefault(part.group(2), ChronoUnit.SECONDS));
            total = total.flatMap(sum -> amount.map(sum::plus));
        }
        return total;
    }
}
