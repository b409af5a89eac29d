package dev.belay.internal.execution;

import dev.belay.internal.cap.Caps;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.spi.ToolEffect;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an operation needs before an attempt: room under its caps, its user's confirmation, and an approval.
 *
 * @param lacksConsent whether the confirmation or the approval is needed, and is missing or has lapsed
 */
record Permission(Caps.Decision cap, boolean needsConfirmation, boolean needsApproval, boolean lacksConsent) {

    static Permission of(StoredOperation operation, ToolEffect declared, Caps.Decision cap, Moment now) {
        boolean confirmation = declared.confirm() || operation.consent().user() != Consent.User.NOT_NEEDED;
        boolean capAsks = cap.kind() == Caps.Decision.Kind.NEEDS_APPROVAL;
        boolean approval = declared.approval() || operation.needsApproval() || capAsks;
        // The replay of a doubt is the very action that the user agreed to, however long ago.
        boolean unconfirmed = confirmation && !operation.hasDoubt() && !operation.isConfirmed(now);
        return new Permission(
                cap, confirmation, approval, unconfirmed || capAsks || (approval && !operation.isApproved(now)));
    }

    boolean isOverCap() {
        return cap.kind() == Caps.Decision.Kind.OVER;
    }

    boolean isComplete() {
        return !isOverCap() && !lacksConsent;
    }

    /** The write that asks for what is lacking. */
    HeldOperation.Write request(@Nullable String task, boolean hasApprover) {
        return charged(new OperationEvent.ApprovalRequested(
                task, needsConfirmation, needsApproval, hasApprover, cap.message()));
    }

    /** A write after which the operation counts against its caps. */
    HeldOperation.Write charged(OperationEvent event) {
        return new HeldOperation.Write(List.of(event), cap.guards());
    }
}
