package dev.belay.samples.classifier;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureClassifier;
import dev.belay.FailureContext;
import dev.belay.ToolFailure;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** What the warehouse's codes mean. A response with any other code is left to the built-in rules. */
public final class WarehouseErrors implements FailureClassifier {
    private static final Map<String, Failure> CODES = Map.of(
            // Sent with a 500, which alone would leave the reservation in doubt.
            "OUT_OF_STOCK", Failure.notApplied(FailureClass.REJECTED).withMessage("That item is out of stock."),
            "STOCKTAKE", Failure.notApplied(FailureClass.TRANSIENT).withRetryAfter(Duration.ofSeconds(5)),
            // Sent with a 400, which alone would look like a refusal, though the stock may have been reserved.
            "LABEL_FAILED", Failure.unknown(FailureClass.TRANSIENT));

    @Override
    public Optional<Failure> classify(Throwable error, FailureContext context) {
        return error instanceof ToolFailure failure
                ? failure.response()
                        .flatMap(response -> response.header("Warehouse-Error"))
                        .map(CODES::get)
                : Optional.empty();
    }
}
