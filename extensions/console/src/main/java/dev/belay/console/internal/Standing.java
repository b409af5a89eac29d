package dev.belay.console.internal;

import dev.belay.OperationState;

/** Where an operation stands for a person. One state can hide several of these: a failure may be a decline or an expiry. */
public enum Standing {
    WAITING_FOR_USER("Waiting for its user"),
    NEEDS_APPROVAL("Needs approval"),
    NEEDS_ANOTHER_APPROVAL("Needs another approval"),
    APPROVED("Approved"),
    WAITING_FOR_WORKER("Waiting for a worker"),
    DEFERRED("Deferred"),
    RUNNING("Running"),
    ACCEPTED("Started"),
    IN_DOUBT("In doubt"),
    NEEDS_REVIEW("Needs review"),
    SUCCEEDED("Succeeded"),
    UNDONE("Undone"),
    DECLINED("Declined"),
    DECLINED_BY_USER("Declined by its user"),
    DECLINE_LIFTED("Decline lifted"),
    WITHDRAWN("Withdrawn"),
    REPLACED("Replaced"),
    EXPIRED("Expired"),
    MARKED_NOT_APPLIED("Marked not applied"),
    REFUSED("Refused"),
    FAILED("Failed"),
    NOT_APPLIED("Not applied");

    private final String label;

    Standing(String label) {
        this.label = label;
    }

    /** What the state alone says. */
    public static Standing of(OperationState state) {
        return switch (state) {
            case AWAITING_APPROVAL -> NEEDS_APPROVAL;
            case NEEDS_REVIEW -> NEEDS_REVIEW;
            case DEFERRED -> DEFERRED;
            case UNKNOWN -> IN_DOUBT;
            case RUNNING -> RUNNING;
            case ACCEPTED -> ACCEPTED;
            case UNDONE -> UNDONE;
            case SUCCEEDED -> SUCCEEDED;
            case FAILED -> NOT_APPLIED;
        };
    }

    public String label() {
        return label;
    }

    public boolean needsOperator() {
        return needsApproval() || this == NEEDS_REVIEW || this == DEFERRED;
    }

    public boolean needsApproval() {
        return this == NEEDS_APPROVAL || this == NEEDS_ANOTHER_APPROVAL;
    }
}
