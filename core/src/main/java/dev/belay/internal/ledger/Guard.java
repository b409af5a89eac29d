package dev.belay.internal.ledger;

/**
 * A named counter that makes "read, decide, record" atomic without a lock. Whoever records on the strength of a read
 * raises the guards that it read, and fails if another got there first.
 *
 * @param version as it was read; 0 if the guard does not exist
 * @param since when it was made, in microseconds, which tells it from an earlier one that retention has removed
 */
public record Guard(String name, long version, long since) {
    /** The guard of a name that no operation has. */
    public static Guard absent(String name) {
        return new Guard(name, 0, 0);
    }
}
