package dev.belay.internal.ledger;

import dev.belay.LedgerException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One caller's part in a group's work. Whoever makes the trip owns it until its caller is woken. */
abstract class Waiter<R> {
    private final CompletableFuture<Boolean> woken = new CompletableFuture<>();
    private @Nullable R result;
    private @Nullable Throwable failure;

    final boolean isDone() {
        return result != null || failure != null;
    }

    final void finish(R result) {
        this.result = result;
    }

    /** Does nothing if there is a result already. */
    final void fail(Throwable cause) {
        if (!isDone()) {
            failure = cause;
        }
    }

    /** Tells the caller that its part is done. */
    final void wake() {
        woken.complete(true);
    }

    final void awaitWake() {
        woken.join();
    }

    final R result() {
        if (result == null) {
            throw ownException(failure);
        }
        return result;
    }

    static String reason(@Nullable Throwable failure, String otherwise) {
        return failure instanceof LedgerException ? String.valueOf(failure.getMessage()) : otherwise;
    }

    /** A new exception for a failure that the group shares, so that it has this caller's stack. */
    abstract LedgerException ownException(@Nullable Throwable failure);
}
