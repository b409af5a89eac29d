package dev.belay.samples.orders;

import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.samples.orders.Carrier.Parcel;

/**
 * What the shop's webhook endpoint calls, once it has checked the carrier's signature. Both methods are safe to repeat, on any
 * worker. Thread-safe.
 */
public final class CarrierWebhook {
    private final Operations operations;

    public CarrierWebhook(Operations operations) {
        this.operations = operations;
    }

    public void delivered(Parcel parcel, String signedBy) {
        operations.complete("ship", parcel.id(), "Signed for by " + signedBy);
    }

    /**
     * Cancels the order, whose task ended long ago. Returns false if the report came so early that Belay does not know the parcel
     * yet: answer 503 then, so that the carrier sends it again.
     */
    public boolean returned(Parcel parcel, String reason) {
        Outcome shipment = operations.fail("ship", parcel.id(), reason);
        // If the carrier has also reported it delivered, the success stands and a person compares the two.
        if (shipment.status() == Outcome.Status.FAILED) {
            OperationQuery lastFirst =
                    OperationQuery.all().withSearch(parcel.orderId()).withNewestFirst(true);
            operations.list(lastFirst).items().stream()
                    .filter(Operation::undoable)
                    .forEach(step -> operations.undo(step.id(), "carrier-webhook"));
        }
        return shipment.status() != Outcome.Status.IN_PROGRESS;
    }
}
