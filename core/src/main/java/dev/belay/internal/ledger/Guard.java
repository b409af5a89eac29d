package dev.belay.internal.ledger;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A named counter that makes "read, decide, record" atomic without a lock. Whoever records on the strength of a read
 * raises the guards that it read, and fails if another got there first.
 *
 * @param version as it was read; 0 if the guard does not exist
 * @param since when it was made, in microseconds, which tells it from an earlier one that retention has removed
 * @param charge for the guard of an allowance: what is recorded as it is raised
 */
public record Guard(
        String name, long version, long since, @Nullable Charge charge) {
    /**
     * An operation's share of an allowance.
     *
     * @param amount text that the ledger does not read
     * @param period how long it counts once the operation has succeeded
     */
    public record Charge(String allowance, String cap, String operationId, String amount, Duration period) {}

    public Guard(String name, long version, long since) {
        this(name, version, since, null);
    }

    /** The guard of a name that no operation has. */
    public static Guard absent(String name) {
        return new Guard(name, 0, 0);
    }

    /** Its version once it has been raised. A conversation's guard gives that to its new operation as a sequence. */
    public long nextVersion() {
        return version + 1;
    }

    public Guard with(Charge charge) {
        return new Guard(name, version, since, charge);
    }
}
