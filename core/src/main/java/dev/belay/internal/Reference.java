package dev.belay.internal;

import java.text.Normalizer;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.LongStream;

/**
 * The short code by which a user quotes an operation. It is worked out from the id, so it needs no index of its own: the first
 * half says in which minute or so the id was made, and the second half is the id's last 20 bits.
 */
public final class Reference {
    /** Crockford's base 32, which has no letter that looks like a digit. */
    private static final String DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

    private static final int HALF_BITS = 20;
    private static final int LONGEST_TYPED = 64;

    private final long minute;
    private final long tail;

    private Reference(long bits) {
        minute = bits >>> HALF_BITS;
        tail = bits & ((1 << HALF_BITS) - 1);
    }

    /** Reads a reference as a person types or dictates it; empty if the text is none. */
    public static Optional<Reference> parse(String typed) {
        if (typed.length() > LONGEST_TYPED) {
            return Optional.empty();
        }
        String digits = Normalizer.normalize(typed, Normalizer.Form.NFKC)
                .replaceAll("[^\\p{L}\\p{N}]", "")
                .toUpperCase(Locale.ROOT)
                .replace('O', '0')
                .replaceAll("[IİL]", "1");
        if (!digits.matches("[" + DIGITS + "]{8}")) {
            return Optional.empty();
        }
        return Optional.of(
                new Reference(digits.chars().mapToLong(DIGITS::indexOf).reduce(0, (bits, digit) -> bits << 5 | digit)));
    }

    /**
     * How an id with this reference may start. The time in the first half wraps around every two years, so there is one
     * prefix for each such period until now.
     */
    public List<String> idPrefixes(Instant now) {
        // An id starts with its time in milliseconds, of which the reference leaves out the last 16 bits.
        long wraps = now.toEpochMilli() >> (16 + HALF_BITS);
        return LongStream.rangeClosed(0, wraps + 1)
                .mapToObj(wrap -> HexFormat.of().toHexDigits(wrap << HALF_BITS | minute, 8))
                .toList();
    }

    /** How an id with this reference ends. */
    public String idSuffix() {
        return HexFormat.of().toHexDigits(tail, HALF_BITS / 4);
    }

    /** An id that is no UUID, as in a test, is its own reference. */
    public static String of(String operationId) {
        try {
            UUID id = UUID.fromString(operationId);
            return fourDigits(id.getMostSignificantBits() >>> 32) + "-" + fourDigits(id.getLeastSignificantBits());
        } catch (IllegalArgumentException noUuid) {
            return operationId;
        }
    }

    private static String fourDigits(long bits) {
        StringBuilder digits = new StringBuilder();
        for (int shift = 15; shift >= 0; shift -= 5) {
            digits.append(DIGITS.charAt((int) (bits >>> shift) & 31));
        }
        return digits.toString();
    }
}
