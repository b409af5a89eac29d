package dev.belay;

/**
 * What the caller may do next about one action. It says nothing of the caller's other requests. A later release may add
 * constants.
 */
public enum NextAction {
    /** Go on with the result. */
    CONTINUE,
    /** It was done earlier: say so, or call {@code repeat_operation} if a second one was really meant. */
    REPORT_OR_REPEAT,
    /** It was done earlier and cannot be repeated: say so. */
    REPORT_DONE,
    /** Correct the arguments and call again. */
    FIX_ARGUMENTS,
    /** Report the refusal, or ask for something else. */
    REPORT_OR_REVISE,
    /** Call {@code check_operation} before asking for it again, in any words. */
    CHECK_OPERATION,
    /** Leave it until a person has decided. */
    WAIT_FOR_APPROVAL,
    /** The user must confirm it. Belay adds the question to the answer, so a model neither asks nor says it is done. */
    WAIT_FOR_USER,
    /** Leave it for now; the same call may be made in a later task. */
    TRY_LATER,
    /** Leave it; a person must find out what happened. */
    STOP_FOR_REVIEW,
    /** Give it up, and report the failure. */
    STOP
}
