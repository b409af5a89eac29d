package dev.belay.internal.operation;

import java.time.Instant;

/**
 * The answer to a request for approval.
 *
 * @param validUntil when a grant lapses, or a decline stops standing
 */
public record ApprovalDecision(boolean granted, String by, Instant validUntil) {}
