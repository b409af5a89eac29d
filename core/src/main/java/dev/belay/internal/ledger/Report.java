package dev.belay.internal.ledger;

import dev.belay.OperationState;
import java.time.Instant;

/** That a task which ended normally at this time had seen an operation in this settled state. */
public record Report(String operationId, OperationState state, Instant at) {}
