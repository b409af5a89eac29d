package dev.belay.internal.store;

import dev.belay.Pending;
import dev.belay.internal.Hashes;
import dev.belay.internal.arguments.shape.Place;
import dev.belay.internal.attempt.AttemptRefused;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.ledger.completion.CompletionRows;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.Success;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.tool.RegisteredTool;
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

    /** Stands for a result or a message that cannot be stored or read. JSON is never empty. */
    private static final String NOTHING = "";

    private static final int LONGEST_MESSAGE = 2000;

    private final CompletionRows rows;
    private final StoredValues values;
    private final ToolVersions versions;

    public Completions(CompletionRows rows, StoredValues values, ToolVersions versions) {
        this.versions = versions;
        this.rows = rows;
        this.values = values;
    }

    /** Claims the reference for an operation, and gives the event that records its acceptance. It is harmless to repeat. */
    public OperationEvent accepted(StoredOperation operation, int attempt, Pending<?> pending, @Nullable String task) {
        Intent intent = operation.intent();
        String name = name(intent.tool(), pending.reference());
        CompletionRows.Known known = rows.merge(name, new CompletionRows.Known(intent.id(), null, null));
        String reference = values.sealOrDrop(pending.reference(), intent.id());
        if (intent.id().equals(known.operationId())) {
            return new OperationEvent.AttemptAccepted(
                    attempt, pending.within(), reference, earlyReports(name, known, operation, task), task);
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
                        attempt, within, null, earlyReports(claim.getKey(), claim.getValue(), operation, null), null));
    }

    private List<OperationEvent.OfAcceptance> earlyReports(
            String name, CompletionRows.Known known, StoredOperation operation, @Nullable String task) {
        List<OperationEvent.OfAcceptance> early = new ArrayList<>();
        if (known.failure() != null) {
            String message = maskKept(name, known.failure(), operation);
            early.add(new OperationEvent.CompletionFailed(sealedFor(operation, message)));
        }
        if (known.result() != null) {
            String result = values.open(known.result(), sealId(name));
            early.add(new OperationEvent.Completed(new Success(sealedFor(operation, result), null, null, task)));
        }
        return early;
    }

    /** An early message is kept whole, since only its operation says what is secret. This puts the masked one in its place. */
    private String maskKept(String name, String kept, StoredOperation operation) {
        String whole = values.open(kept, sealId(name));
        String shown = whole == null ? NOTHING : shown(whole, operation);
        if (whole != null && !shown.equals(whole)) {
            rows.replaceFailure(name, Objects.requireNonNullElse(values.sealOrDrop(shown, sealId(name)), NOTHING));
        }
        return shown;
    }

    /** What is stored of a service's message. It is masked before it is cut, so that no part of a secret is left. */
    public String shown(String message, StoredOperation operation) {
        return Place.cut(masked(message, operation), LONGEST_MESSAGE);
    }

    private String masked(String message, StoredOperation operation) {
        if (operation.payload().shownArguments() == null) {
            return message;
        }
        RegisteredTool tool = versions.toolOf(operation);
        try {
            return tool == null ? NOTHING : versions.arguments(operation, tool).maskedIn(message);
        } catch (AttemptRefused erased) {
            return NOTHING;
        }
    }

    /** The operation that has the reference. If none has yet, the result is kept for it. */
    public Optional<String> reportSuccess(String storedTool, String reference, @Nullable String result) {
        String name = name(storedTool, reference);
        return Optional.ofNullable(rows.merge(
                        name,
                        new CompletionRows.Known(null, sealed(Objects.requireNonNullElse(result, NOTHING), name), null))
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

    private @Nullable String sealedFor(StoredOperation operation, @Nullable String text) {
        return NOTHING.equals(text) ? null : values.sealOrDrop(text, operation.id());
    }

    /** A cipher is given a UUID, as it is for an operation. */
    private static String sealId(String name) {
        return UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
