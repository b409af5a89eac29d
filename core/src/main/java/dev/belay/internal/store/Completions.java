package dev.belay.internal.store;

import dev.belay.Pending;
import dev.belay.internal.Hashes;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.ledger.completion.CompletionRows;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.Success;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings an accepted operation together with its service's reports, in whichever order they come. Thread-safe. */
public final class Completions {
    private static final Logger LOG = LoggerFactory.getLogger(Completions.class);

    /** Stands for a success whose result is invalid or cannot be read. JSON is never empty. */
    private static final String NO_RESULT = "";

    private final CompletionRows rows;
    private final StoredValues values;

    public Completions(CompletionRows rows, StoredValues values) {
        this.rows = rows;
        this.values = values;
    }

    /** Claims the reference for an operation, and gives the event that records its acceptance. It is harmless to repeat. */
    public OperationEvent accepted(Intent intent, int attempt, Pending<?> pending, @Nullable String task) {
        String name = name(intent.tool(), pending.reference());
        CompletionRows.Known known = rows.merge(name, new CompletionRows.Known(intent.id(), null, null));
        String reference = values.sealOrDrop(pending.reference(), intent.id());
        if (intent.id().equals(known.operationId())) {
            return new OperationEvent.AttemptAccepted(
                    attempt, pending.within(), reference, earlyReports(name, known, intent.id(), task), task);
        }
        LOG.warn(
                "Operation {} of {} was accepted under the reference of operation {}, so no report can settle it and it goes to review. Return a reference of its own for each.",
                intent.id(),
                intent.tool(),
                known.operationId());
        return new OperationEvent.AttemptAccepted(attempt, Duration.ZERO, reference, List.of(), task);
    }

    /** The acceptance of a worker that died after claiming the reference and before recording that; empty if there was none. */
    Optional<OperationEvent> unrecorded(StoredOperation operation, Duration within) {
        int attempt = Collections.max(operation.attempts().inFlight());
        return rows.claimedBy(operation.id()).entrySet().stream()
                .findFirst()
                .map(claim -> new OperationEvent.AttemptAccepted(
                        attempt,
                        within,
                        null,
                        earlyReports(claim.getKey(), claim.getValue(), operation.id(), null),
                        null));
    }

    private List<OperationEvent.OfAcceptance> earlyReports(
            String name, CompletionRows.Known known, String operationId, @Nullable String task) {
        List<OperationEvent.OfAcceptance> early = new ArrayList<>();
        if (known.failure() != null) {
            early.add(new OperationEvent.CompletionFailed(resealed(known.failure(), name, operationId)));
        }
        if (known.result() != null) {
            early.add(new OperationEvent.Completed(
                    new Success(resealed(known.result(), name, operationId), null, null, task)));
        }
        return early;
    }

    /** The operation that has the reference. If none has yet, the result is kept for it. */
    public Optional<String> reportSuccess(String storedTool, String reference, @Nullable String result) {
        String name = name(storedTool, reference);
        return Optional.ofNullable(rows.merge(
                        name,
                        new CompletionRows.Known(
                                null, sealed(Objects.requireNonNullElse(result, NO_RESULT), name), null))
                .operationId());
    }

    /** As {@link #reportSuccess}. */
    public Optional<String> reportFailure(String storedTool, String reference, String message) {
        String name = name(storedTool, reference);
        return Optional.ofNullable(rows.merge(name, new CompletionRows.Known(null, null, sealed(message, name)))
                .operationId());
    }

    private static String name(String storedTool, String reference) {
        return Hashes.of("reference", storedTool, reference.strip());
    }

    private String sealed(String text, String name) {
        return values.seal(text, sealId(name));
    }

    private @Nullable String resealed(String early, String name, String operationId) {
        String text = values.open(early, sealId(name));
        return NO_RESULT.equals(text) ? null : values.sealOrDrop(text, operationId);
    }

    /** A cipher is given a UUID, as it is for an operation. */
    private static String sealId(String name) {
        return UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
