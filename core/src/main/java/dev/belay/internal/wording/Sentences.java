package dev.belay.internal.wording;

import dev.belay.FailureClass;
import dev.belay.Operation;

/** Tells the user of one operation, outside any turn. */
public final class Sentences {
    private Sentences() {}

    /** Where the operation stands, in its caller's language. A tool's own message is left out: it was written for a model. */
    public static String about(Operation operation) {
        return standing(operation).describe(operation.label(), operation.id(), MessageBundle.of(operation.caller()));
    }

    private static Standing standing(Operation operation) {
        return switch (operation.state()) {
            case SUCCEEDED -> Standing.DONE;
            case AWAITING_APPROVAL -> waiting(operation);
            case ACCEPTED -> Standing.STARTED;
            case UNDONE -> Standing.UNDONE;
            case RUNNING -> Standing.IN_PROGRESS;
            case DEFERRED -> Standing.UNAVAILABLE;
            case UNKNOWN -> Standing.UNKNOWN;
            case NEEDS_REVIEW -> Standing.IN_REVIEW;
            case FAILED -> operation.replacedBy().isPresent() ? Standing.REPLACED : failed(operation);
        };
    }

    private static Standing waiting(Operation operation) {
        if (operation.awaitsConfirmation()) {
            return Standing.AWAITS_CONFIRMATION;
        }
        return operation.workerRequested() ? Standing.IN_PROGRESS : Standing.AWAITS_APPROVAL;
    }

    private static Standing failed(Operation operation) {
        return switch (operation.failureClass().orElse(FailureClass.UNCLASSIFIED)) {
            case CANCELLED -> Standing.LAPSED;
            // Before any attempt, it was a person or a rule that said no, and not the service.
            case DENIED, REJECTED -> operation.attempts() == 0 ? Standing.DECLINED : Standing.REFUSED;
            case INVALID_INPUT, NOT_FOUND, CONFLICT, UNSUPPORTED -> Standing.REFUSED;
            default -> Standing.NOT_DONE;
        };
    }
}
