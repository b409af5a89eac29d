package dev.belay.internal.operation;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a request for approval.
 *
 * @param validUntil when a grant lapses, or a decline stops standing
 * @param clock the clock's offset when it was made; null if it was not recorded
 */
public record ApprovalDecision(
        boolean granted,
        String by,
        Instant validUntil,
        @Nullable ClockOffset clock) {}
