package dev.belay;

import org.jspecify.annotations.Nullable;

/** The ledger could not be opened, read or written. The message is safe to log; the cause may quote stored values. */
public final class LedgerException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean mayHaveCommitted;

    /** A failure that left the ledger as it was. */
    public LedgerException(String message, @Nullable Throwable cause) {
        this(message, cause, false);
    }

    /** A failure of a write; see {@link #mayHaveCommitted()}. */
    public LedgerException(String message, @Nullable Throwable cause, boolean mayHaveCommitted) {
        super(message, cause);
        this.mayHaveCommitted = mayHaveCommitted;
    }

    /**
     * Whether a commit was sent, and the database could not be asked afterwards what became of it.
     *
     * <p>A write whose commit went unanswered is sent again, and can take effect only once. A commit whose wait for a
     * synchronous standby was cancelled counts as unanswered, though the server reports a success. This is true if the
     * server or its standby stays away, or if eight later commits have displaced the token by which a worker recognises
     * its own.
     *
     * <p>No tool is run after such a write, and the call's effect is reported as unknown. Once the ledger is back, the
     * worker makes sure that the write can no longer arrive, and clears the doubt.
     */
    public boolean mayHaveCommitted() {
        return mayHaveCommitted;
    }
}
