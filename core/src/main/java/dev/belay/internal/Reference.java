package dev.belay.internal;

import java.util.UUID;

/**
 * The short code by which a user quotes an operation. It is worked out from the id, so it needs no index of its own: the first
 * half says in which minute or so the id was made, and the second half is the id's last 20 bits.
 */
public final class Reference {
    /** Crockford's base 32, which has no letter that looks like a digit. */
    private static final String DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

    private Reference() {}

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
