package dev.belay.internal.execution;

import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.RunningAttempt;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.Success;
import dev.belay.spi.ToolEffect;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns what an attempt came back with into the event that records it. */
public final class AttemptEvents {
    private static final Logger LOG = LoggerFactory.getLogger(AttemptEvents.class);

    /** In characters of JSON. Every later read of the operation would have to hold a longer result in memory. */
    private static final int LONGEST_OUTPUT = 4_000_000;

    private AttemptEvents() {}

    /** {@code seenBy} is the task that is waiting for the result, if any. */
    static OperationEvent of(
            RunningAttempt attempt, AttemptResult result, Intent intent, StoredValues values, @Nullable String seenBy) {
        if (result instanceof AttemptResult.Failed failed) {
            String message = values.sealOrDrop(failed.message(), intent.id());
            return new OperationEvent.AttemptFailed(
                    attempt.number(),
                    failed.diagnosis().requests(),
                    failed.failure(),
                    message,
                    advice(intent, failed).orElse(null));
        }
        return new OperationEvent.AttemptSucceeded(
                attempt.number(),
                attempt.requests(result),
                success((AttemptResult.Returned) result, intent.id(), values, seenBy));
    }

    public static Success success(
            AttemptResult.Returned result, String operationId, StoredValues values, @Nullable String seenBy) {
        String output = result.output();
        if (output != null && output.length() > LONGEST_OUTPUT) {
            LOG.warn(
                    "The result of operation {} has more than {} characters, so its success is recorded without it",
                    operationId,
                    LONGEST_OUTPUT);
            output = null;
        }
        return new Success(
                values.sealOrDrop(output, operationId),
                result.verdict().failureClass().orElse(null),
                values.sealOrDrop(result.problem(), operationId),
                seenBy);
    }

    /**
     * Advice on what to declare so that this failure would leave no doubt. There is none if the failure is retryable
     * and the tool is idempotent or has a reconciler.
     */
    static Optional<String> advice(Intent intent, AttemptResult.Failed failed) {
        boolean equipped = intent.reconcilable() || intent.kind() != ToolEffect.Kind.SIDE_EFFECT;
        return Optional.ofNullable(failed.diagnosis().advice())
                .filter(advice -> !equipped || !failed.failure().retryable())
                .map(advice -> intent.reconcilable() ? advice : advice + " A @Reconciles method could find out.");
    }
}
