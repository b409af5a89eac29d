package dev.belay;

/** Where an operation stands in the ledger. A later release may add constants. */
public enum OperationState {
    /** Waits for a decision. */
    AWAITING_APPROVAL(Effect.NOT_APPLIED),
    /** A worker holds it. */
    RUNNING(Effect.UNKNOWN),
    /** Could not run for now. It runs only if the conversation or an operator asks again. */
    DEFERRED(Effect.NOT_APPLIED),
    /** In doubt; recovery is still finding out. */
    UNKNOWN(Effect.UNKNOWN),
    /** In doubt; a person must find out. */
    NEEDS_REVIEW(Effect.UNKNOWN),
    /** Final, unless it is undone. */
    SUCCEEDED(Effect.APPLIED),
    /** Final, except that a late success corrects it and raises an alert. */
    FAILED(Effect.NOT_APPLIED),
    /** Its service has accepted it, and has yet to say how it ended. */
    ACCEPTED(Effect.UNKNOWN),
    /** Final. It succeeded, and its undo has reversed it. */
    UNDONE(Effect.NOT_APPLIED);

    private final Effect effect;

    OperationState(Effect effect) {
        this.effect = effect;
    }

    /** What is known to have happened to an operation in this state. */
    public Effect effect() {
        return effect;
    }

    /** Whether it is {@code SUCCEEDED}, {@code FAILED} or {@code UNDONE}. */
    public boolean isSettled() {
        return this == SUCCEEDED || this == FAILED || this == UNDONE;
    }

    /** Whether it is {@code UNKNOWN} or {@code NEEDS_REVIEW}. */
    public boolean isInDoubt() {
        return this == UNKNOWN || this == NEEDS_REVIEW;
    }
}
