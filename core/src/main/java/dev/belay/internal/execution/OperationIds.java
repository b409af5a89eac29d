package dev.belay.internal.execution;

import java.security.SecureRandom;
import java.time.Instant;
import java.util.HexFormat;

/**
 * Makes operations' ids: UUIDs of version 7, which sort by time. Thread-safe.
 *
 * <p>Their random part has only decimal digits. A model is sent each id again with every later request, and a tokenizer takes
 * three digits at a time, where mixed digits and letters can cost a token each. So an id takes at most 23 tokens instead of up to
 * 36, and still has 59 random bits for each millisecond.
 */
public final class OperationIds {
    /** Every number in this range has 18 digits, and so has any that counting on from it can reach. */
    private static final long LOWEST_START = 100_000_000_000_000_000L;

    private static final long HIGHEST_START = 900_000_000_000_000_000L;

    private final SecureRandom random = new SecureRandom();
    private long lastMillis = Long.MIN_VALUE;
    private long lastNumber;

    public String next(Instant now) {
        long millis = now.toEpochMilli();
        String time = HexFormat.of().toHexDigits(millis, 12);
        String digits = Long.toString(numberFor(millis));
        // The 7 is the UUID's version, and the "a" is its variant.
        return time.substring(0, 8) + "-" + time.substring(8) + "-7" + digits.substring(0, 3) + "-a"
                + digits.substring(3, 6) + "-" + digits.substring(6);
    }

    /** Counts up within a millisecond, so that ids sort in the order in which they were made. */
    private synchronized long numberFor(long millis) {
        lastNumber = millis == lastMillis ? lastNumber + 1 : random.nextLong(LOWEST_START, HIGHEST_START);
        lastMillis = millis;
        return lastNumber;
    }
}
