package dev.belay;

/** The rule that blocked a call or an operator's action. A later release may add constants. */
public enum BlockRule {
    /** An operation of the same tool or dependency is in doubt, and the call may be that one in other words. */
    RELATED_IN_DOUBT,
    /** Such an operation is running, for someone else or after the task was told "unknown" of it. */
    RELATED_RUNNING,
    /** Such an operation has been approved or retried, or is with an approver who may decide by rule. */
    RELATED_ABOUT_TO_RUN,
    /** Such an operation awaits approval from an earlier task, and this task has not looked at it. */
    RELATED_AWAITS_APPROVAL,
    /**
     * Such an operation has succeeded, and either was never reported or was last known to this task as unsettled. Once
     * a task has been told "unknown" of it, a mention in a later task's opening note does not report it.
     */
    RELATED_SUCCESS_UNSEEN,
    /** The service has accepted such an operation, and has not finished it. */
    RELATED_ACCEPTED,
    /** The call is an undo, and what it would reverse, or a later operation, is not settled. */
    DOUBT_BEFORE_UNDO,
    /** The call is an operation whose undo has been asked for, and has not ended. */
    BEING_UNDONE,
    /**
     * The conversation has undone an operation, and the task has not been told so. A model is told as its turn opens.
     */
    UNDO_UNSEEN,
    /** The call is an operation that someone else has undone. */
    UNDONE,
    /** A doubt turned out to be a success after the model had written this call. */
    CONFIRMED_IN_THIS_REPLY,
    /**
     * One of the task's side effects is unknown, or met a doubt under its operation key, and another tool could do the
     * same thing. If it turns out to be a success, {@link #CONFIRMED_IN_THIS_REPLY} holds until the model's next reply.
     */
    TASK_HAS_DOUBT,
    /** The conversation has an operation in doubt that the task has not checked. */
    DOUBT_UNCHECKED,
    /**
     * One of the task's side effects was denied or declined, met an open circuit, or was blocked as undone. An
     * authorizer that throws has denied nothing.
     */
    TASK_WAS_REFUSED,
    /** One of the task's side effects awaits approval, and this one would need none. */
    TASK_AWAITS_APPROVAL,
    /** The operation key belongs to an operation with other arguments, which may have been applied. */
    KEY_MISMATCH,
    /** The operation key belongs to another principal. */
    KEY_TAKEN,
    /** An approver edited the request. The call has the id and the effect of the operation that took its place. */
    REPLACED,
    /** The caller may not use the tool now, and an earlier operation may have been applied. */
    ACCESS_DENIED,
    /** Another operation may have done the same; see {@link Operations#despite}. */
    POSSIBLY_REDONE,
    /** The operation has changed since the operator read it. */
    CHANGED_SINCE_READ,
    /** The action cannot be taken on this operation as it stands. The message says why. */
    NOT_ALLOWED
}
