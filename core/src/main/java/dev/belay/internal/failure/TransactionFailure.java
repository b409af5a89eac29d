package dev.belay.internal.failure;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;

/** Carries an exception out of a transactional tool, together with what became of the transaction. */
public final class TransactionFailure extends Exception {
    private static final long serialVersionUID = 1L;

    /** What became of the transaction. */
    public enum Fate {
        ROLLED_BACK,
        /** The commit failed, so only the database knows. */
        IN_DOUBT,
        /** The tool committed or rolled back by itself, so any part of its change may stand. */
        ENDED_BY_TOOL
    }

    public static final String ENDED_BY_TOOL_ADVICE = "The transaction ended before the tool returned, so part of its"
            + " change may stand. A transactional tool must not commit, roll back, run DDL, or go on after a deadlock.";

    private final Fate fate;
    private final Throwable thrown;

    public TransactionFailure(Fate fate, Throwable thrown) {
        super(fate.name(), thrown, false, false);
        this.fate = fate;
        this.thrown = thrown;
    }

    public static TransactionFailure endedByTool() {
        return new TransactionFailure(Fate.ENDED_BY_TOOL, new IllegalStateException(ENDED_BY_TOOL_ADVICE));
    }

    /**
     * Corrects the diagnosis of the exception: that says why the attempt failed, but only the transaction says whether
     * anything was applied.
     */
    Diagnosis amend(Diagnosis found) {
        if (fate == Fate.ENDED_BY_TOOL) {
            return new Diagnosis(FailedAttempt.UNCLASSIFIED, null, found.requests(), ENDED_BY_TOOL_ADVICE);
        }
        Failure failure = found.failure().withEffect(fate == Fate.ROLLED_BACK ? Effect.NOT_APPLIED : Effect.UNKNOWN);
        if (failure.failureClass() != FailureClass.UNCLASSIFIED || failure.retryable()) {
            return new Diagnosis(failure, found.message(), found.requests(), null);
        }
        // What the tool has put into words is a refusal, even if those words mention a timeout.
        return found.message() == null
                ? new Diagnosis(failure, null, found.requests(), Advice.inTransaction(thrown))
                : new Diagnosis(
                        Failure.notApplied(FailureClass.REJECTED).withEffect(failure.effect()),
                        found.message(),
                        found.requests(),
                        null);
    }

    /** The exception that this one carries, or any other exception itself. */
    public static Throwable unwrap(Throwable error) {
        return error instanceof TransactionFailure failure ? failure.thrown : error;
    }
}
