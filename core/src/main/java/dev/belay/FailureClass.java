package dev.belay;

/** Why a call did not succeed. A later release may add constants. */
public enum FailureClass {
    /** A passing fault, such as a timeout or a 503. */
    TRANSIENT,
    /** Throttled; waiting helps. */
    RATE_LIMITED,
    /** Out of credit, or past a daily cap; waiting within a task does not help. */
    QUOTA_EXHAUSTED,
    /** The arguments are wrong. */
    INVALID_INPUT,
    /** Refused by the authorizer, by the service's access control, or by the person asked to approve. */
    DENIED,
    /** The thing asked for does not exist. */
    NOT_FOUND,
    /** At odds with the current state, or with another principal's operation. */
    CONFLICT,
    /** An earlier request under the same key is still running. */
    KEY_IN_USE,
    /** The key was already used with other arguments. */
    KEY_MISMATCH,
    /** The service cannot do this, or the tool has changed since the call was recorded. */
    UNSUPPORTED,
    /** Refused by a business rule. */
    REJECTED,
    /** The dependency's breaker is open. */
    CIRCUIT_OPEN,
    /** The task's budget, or its allowance of repairs, is spent. */
    BUDGET_EXHAUSTED,
    /** Cancelled, withdrawn or expired. */
    CANCELLED,
    /** The result or answer failed validation. */
    INVALID_OUTPUT,
    /** There is not enough evidence to answer. */
    INSUFFICIENT_CONTEXT,
    /** No classifier recognised the exception. */
    UNCLASSIFIED
}
