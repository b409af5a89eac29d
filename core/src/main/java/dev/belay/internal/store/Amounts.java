package dev.belay.internal.store;

import dev.belay.LedgerException;
import dev.belay.internal.encryption.HashKey;
import dev.belay.internal.encryption.StoredValues;
import java.math.BigDecimal;

/** Stores the amounts that count against caps. They come from arguments, so they are sealed like those. Thread-safe. */
public final class Amounts {
    private final StoredValues values;

    public Amounts(StoredValues values) {
        this.values = values;
    }

    public String seal(BigDecimal amount, String operationId) {
        return values.seal(amount.stripTrailingZeros().toString(), operationId);
    }

    public String sealTotal(BigDecimal total) {
        return seal(total, HashKey.NO_OPERATION);
    }

    /** An amount that cannot be read is a failure of the ledger, and never a zero. */
    public BigDecimal open(String stored, String operationId) {
        try {
            return new BigDecimal(String.valueOf(values.open(stored, operationId)));
        } catch (NumberFormatException unreadable) {
            throw new LedgerException(
                    "The cipher cannot decrypt an amount that counts against a cap. Keep its old keys readable for as"
                            + " long as the cap's period.",
                    null);
        }
    }

    public BigDecimal openTotal(String stored) {
        return open(stored, HashKey.NO_OPERATION);
    }
}
