package dev.belay.console;

import dev.belay.Operation;
import dev.belay.OperationState;

/** A state's name and colour. */
record Badge(String label, Tone tone) {
    static Badge of(Operation operation) {
        return operation.state() == OperationState.AWAITING_APPROVAL
                        && operation.approvedBy().isPresent()
                ? new Badge("Approved", Tone.WAIT)
                : of(operation.state());
    }

    static Badge of(OperationState state) {
        String label = switch (state) {
            case AWAITING_APPROVAL -> "Needs approval";
            case NEEDS_REVIEW -> "Needs review";
            case DEFERRED -> "Deferred";
            case UNKNOWN -> "In doubt";
            case RUNNING -> "Running";
            case SUCCEEDED -> "Succeeded";
            case FAILED -> "Failed";
            case ACCEPTED -> "Started";
            case UNDONE -> "Undone";
        };
        return new Badge(label, Tone.of(state));
    }
}
