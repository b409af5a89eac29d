package dev.belay.internal.runtime;

import dev.belay.FailureClass;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An applied operation's result, ready to store.
 *
 * @param output sealed; null if the result was invalid
 * @param invalid why there is no output
 * @param problem sealed; what was wrong with the result
 * @param seenBy the task that is waiting for it
 */
record Success(
        @Nullable String output,
        @Nullable FailureClass invalid,
        @Nullable String problem,
        @Nullable String seenBy) {
    private static final Logger LOG = LoggerFactory.getLogger(Success.class);

    /** In characters of JSON. Every later read of the operation would have to hold a longer result in memory. */
    private static final int LONGEST_OUTPUT = 4_000_000;

    static Success of(Result.Returned result, String operationId, Vault vault, @Nullable RunningTask seenBy) {
        return new Success(
                vault.sealOrDrop(withinLimit(result.output(), operationId), operationId),
                result.verdict().failureClass().orElse(null),
                vault.sealOrDrop(result.problem(), operationId),
                seenBy == null ? null : seenBy.id);
    }

    private static @Nullable String withinLimit(@Nullable String output, String operationId) {
        if (output == null || output.length() <= LONGEST_OUTPUT) {
            return output;
        }
        LOG.warn(
                "The result of operation {} has more than {} characters, so its success is recorded without it",
                operationId,
                LONGEST_OUTPUT);
        return null;
    }
}
