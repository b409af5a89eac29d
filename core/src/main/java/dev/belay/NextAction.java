package dev.belay;

/** What the caller may do next. A later release may add constants. */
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
    /** Submit nothing new, and call {@code check_operation}. */
    CHECK_OPERATION,
    /** Stop until a person has decided. */
    WAIT_FOR_APPROVAL,
    /** The user must confirm it. Belay adds the question to the answer, so a model neither asks nor says it is done. */
    WAIT_FOR_USER,
    /** Stop for now; the same call may be made in a later task. */
    TRY_LATER,
    /** Stop; a person must find out what happened. */
    STOP_FOR_REVIEW,
    /** Stop and report the failure. */
    STOP
}
