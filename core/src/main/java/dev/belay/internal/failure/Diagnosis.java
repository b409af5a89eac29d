package dev.belay.internal.failure;

import dev.belay.Failure;
import org.jspecify.annotations.Nullable;

/**
 * What Belay may conclude from one failed attempt.
 *
 * @param failure its effect is {@code NOT_APPLIED} only on evidence that can be trusted for the whole attempt
 * @param message words for the model, which the failure itself never holds
 * @param requests how many requests the attempt is known to have sent, at least 1
 * @param advice for the developer, what would have settled the effect or explained the failure. Holds no exception's message.
 */
public record Diagnosis(
        Failure failure,
        @Nullable String message,
        int requests,
        @Nullable String advice) {}
