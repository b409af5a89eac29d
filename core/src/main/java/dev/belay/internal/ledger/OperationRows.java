package dev.belay.internal.ledger;

import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.internal.ledger.sql.Micros;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.operation.ApprovalDecision;
import dev.belay.internal.operation.Attempts;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Intent.Terms;
import dev.belay.internal.operation.OperationStatus;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.Reporting;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.spi.ToolEffect;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads an operation from its row, and writes the row's two documents. {@code format-2.sql} describes the columns. */
final class OperationRows {
    /** The columns of the table called {@code o}. */
    static final String COLUMNS = """
            id, scope, sequence, created_at, tool, dependency, owner, tenant, principal, fingerprint, key_hash, \
            key_label, twin_key, link, intent, listed_as, due_at, reported_at, reported_sequence, lease_end, \
            lease_clock, version, state, state_since, progress, arguments, output""".replaceAll("\\w+", "o.$0");

    /** For a query that may find many successes. A result can be megabytes long, and is never written back from one. */
    static final String COLUMNS_BUT_OUTPUT = COLUMNS.replace("o.output", "NULL");

    static final String SELECT = "SELECT " + COLUMNS + " FROM {schema}.belay_operations AS o ";

    private OperationRows() {}

    static String intent(Intent intent, @Nullable String shownArguments) {
        Intent.Undo undo = intent.undo();
        return new Document.Writer("")
                .text("conversation", intent.caller().conversationId())
                .text("signature", intent.signature())
                .text("kind", intent.kind())
                .number("keyTtl", Micros.of(intent.keyTtl()))
                .flag("needsApproval", intent.needsApproval())
                .flag("reconcilable", intent.reconcilable())
                .text("trace", intent.trace())
                .text("reply", intent.reply())
                .text("createdClock", ClockOffset.write(intent.createdClock()))
                .text("shownArguments", shownArguments)
                .text(
                        "locale",
                        intent.caller().locale().map(Locale::toLanguageTag).orElse(null))
                .text(
                        "label",
                        intent.terms().label().isEmpty() ? null : intent.terms().label())
                .texts("subjects", intent.terms().subjects())
                .flag("callsOnSettled", intent.terms().callsOnSettled())
                .flag("transactional", intent.terms().transactional())
                .text("undoes", undo == null ? null : undo.originalId())
                .text("undoAfter", undo == null ? null : undo.after())
                .flag("byOperator", undo != null && undo.byOperator())
                .end();
    }

    static String progress(StoredOperation operation) {
        OperationStatus status = operation.status();
        Attempts attempts = operation.attempts();
        PendingWork work = operation.pendingWork();
        Document.Writer progress = new Document.Writer(operation.unknownFields())
                .number("revision", operation.revision())
                .text("failureClass", status.failureClass())
                .flag("retryable", status.retryable())
                .time("notBefore", status.notBefore())
                .number("attempts", attempts.count())
                .text("inDoubt", joined(attempts.inDoubt()))
                .text("inFlight", joined(attempts.inFlight()))
                .time("firstAttemptAt", attempts.firstAt())
                .text("firstAttemptClock", ClockOffset.write(attempts.firstClock()))
                .text("runner", attempts.runner())
                .time("runUntil", attempts.runUntil())
                .text("task", operation.reporting().task())
                .text("seenBy", operation.reporting().seenBy())
                .flag("wasInDoubt", operation.reporting().wasInDoubt())
                .flag("doubtTold", operation.reporting().doubtTold())
                .flag("settlementDue", work.settlementDue())
                .text("request", work.request() == PendingWork.Request.NONE ? null : work.request())
                .flag("callbackDue", work.approverDue() || work.deadLetterDue())
                .number("rounds", work.rounds())
                .time("doubtSince", work.doubtSince())
                .text("message", operation.payload().message());
        progress.moment("failed", attempts.lastFailedAt()).time("acceptedUntil", attempts.acceptedUntil());
        Intent.Undo undo = operation.intent().undo();
        if (undo != null) {
            // A further request can change these two, and an update does not write the intent again.
            progress.text("undoAfter", undo.after()).flag("byOperator", undo.byOperator());
        }
        StoredOperation.Reversal reversal = operation.reversal();
        if (reversal != null) {
            progress.text("undoneBy", reversal.undoId()).flag("undoneByOperator", reversal.byOperator());
        }
        Consent consent = operation.consent();
        progress.text("user", consent.user() == Consent.User.NOT_NEEDED ? null : consent.user())
                .flag("needsApproval", consent.needsApproval())
                .number("people", consent.people())
                .texts("approvers", consent.approvers())
                .text("replacedBy", consent.replacedBy())
                .flag("edited", consent.edited())
                .flag("reopened", consent.reopened())
                .flag("overCap", consent.overCap())
                .moment("agreed", consent.agreedAt());
        ApprovalDecision decision = operation.decision();
        if (decision != null) {
            progress.text("decidedBy", decision.by())
                    .flag("granted", decision.granted())
                    .time("decisionUntil", decision.validUntil())
                    .text("decisionClock", ClockOffset.write(decision.clock()));
        }
        return progress.end();
    }

    static StoredOperation read(Row row) throws SQLException {
        String id = row.text();
        String scope = row.text();
        long sequence = row.number();
        Instant createdAt = row.time();
        String tool = row.text();
        String dependency = row.text();
        String owner = row.text();
        String tenant = row.textOrNull();
        String principal = row.textOrNull();
        String fingerprint = row.text();
        String keyHash = row.textOrNull();
        String keyLabel = Objects.requireNonNullElse(row.textOrNull(), "");
        String unnamedKey = row.textOrNull();
        String repeatOf = row.textOrNull();
        Document asked = new Document(row.text());
        Caller caller = Caller.conversation(asked.text("conversation"));
        caller = tenant == null ? caller : caller.withTenant(tenant);
        String locale = asked.textOrNull("locale");
        caller = locale == null ? caller : caller.withLocale(Locale.forLanguageTag(locale));
        String undoes = asked.textOrNull("undoes");
        Intent intent = new Intent(
                id,
                tool,
                asked.text("signature"),
                fingerprint,
                principal == null ? caller : caller.withPrincipal(principal),
                scope,
                sequence,
                keyHash == null ? null : new Intent.Key(keyHash, keyLabel),
                unnamedKey,
                dependency,
                owner,
                ToolEffect.Kind.valueOf(asked.text("kind")),
                Micros.toDuration(asked.number("keyTtl")),
                asked.flag("needsApproval"),
                asked.flag("reconcilable"),
                repeatOf,
                asked.textOrNull("trace"),
                asked.textOrNull("reply"),
                createdAt,
                ClockOffset.read(asked.textOrNull("createdClock")),
                new Terms(
                        asked.text("label"),
                        asked.texts("subjects"),
                        asked.flag("callsOnSettled"),
                        asked.flag("transactional")),
                undoes == null ? null : readLink(undoes, asked));
        return readProgress(row, intent, asked.textOrNull("shownArguments"));
    }

    private static Intent.Undo readLink(String originalId, Document document) {
        return new Intent.Undo(originalId, document.textOrNull("undoAfter"), document.flag("byOperator"));
    }

    private static StoredOperation readProgress(Row row, Intent intent, @Nullable String shownArguments)
            throws SQLException {
        String listedAs = row.textOrNull();
        Instant dueAt = row.timeOrNull();
        Instant reportedAt = row.timeOrNull();
        long reportedSequence = row.number();
        Instant leaseUntil = row.time();
        ClockOffset leaseClock = ClockOffset.read(row.textOrNull());
        long version = row.number();
        OperationState state = OperationState.valueOf(row.text());
        Instant since = row.time();
        Document progress = new Document(row.text());
        String failureClass = progress.textOrNull("failureClass");
        String decidedBy = progress.textOrNull("decidedBy");
        String request = progress.textOrNull("request");
        boolean callbackDue = progress.flag("callbackDue");
        String user = progress.textOrNull("user");
        String undoneBy = progress.textOrNull("undoneBy");

        Intent.Undo undo = intent.undo();
        return new StoredOperation(
                undo == null ? intent : intent.withUndo(undo.askedAgain(readLink(undo.originalId(), progress))),
                version,
                (int) progress.number("revision"),
                listedAs == null,
                new OperationStatus(
                        state,
                        since,
                        failureClass == null ? null : FailureClass.valueOf(failureClass),
                        progress.flag("retryable"),
                        progress.timeOrNull("notBefore")),
                new Attempts(
                        (int) progress.number("attempts"),
                        numbers(progress.text("inDoubt")),
                        numbers(progress.text("inFlight")),
                        progress.timeOrNull("firstAttemptAt"),
                        progress.textOrNull("runner"),
                        progress.time("runUntil"),
                        leaseUntil,
                        ClockOffset.read(progress.textOrNull("firstAttemptClock")),
                        leaseClock,
                        progress.momentOrNull("failed"),
                        progress.timeOrNull("acceptedUntil")),
                new Consent(
                        user == null ? Consent.User.NOT_NEEDED : Consent.User.valueOf(user),
                        progress.flag("needsApproval"),
                        (int) progress.number("people"),
                        progress.texts("approvers"),
                        progress.textOrNull("replacedBy"),
                        progress.flag("edited"),
                        progress.flag("reopened"),
                        progress.flag("overCap"),
                        progress.momentOrNull("agreed")),
                decidedBy == null
                        ? null
                        : new ApprovalDecision(
                                progress.flag("granted"),
                                decidedBy,
                                progress.time("decisionUntil"),
                                ClockOffset.read(progress.textOrNull("decisionClock"))),
                new Payload(row.textOrNull(), shownArguments, row.textOrNull(), progress.textOrNull("message")),
                new Reporting(
                        progress.textOrNull("task"),
                        progress.textOrNull("seenBy"),
                        progress.flag("wasInDoubt"),
                        progress.flag("doubtTold"),
                        reportedAt,
                        reportedSequence),
                new PendingWork(
                        // A success that is still listed as running has kept its attempt's due time.
                        listedAs == null || state.name().equals(listedAs) ? dueAt : null,
                        request == null ? PendingWork.Request.NONE : PendingWork.Request.valueOf(request),
                        // One stored flag serves both, since the state says whose it is.
                        callbackDue && state == OperationState.AWAITING_APPROVAL,
                        callbackDue && state != OperationState.AWAITING_APPROVAL,
                        progress.flag("settlementDue"),
                        (int) progress.number("rounds"),
                        progress.timeOrNull("doubtSince")),
                undoneBy == null ? null : new StoredOperation.Reversal(undoneBy, progress.flag("undoneByOperator")),
                progress.rest());
    }

    private static @Nullable String joined(Set<Integer> numbers) {
        return numbers.isEmpty()
                ? null
                : numbers.stream().sorted().map(String::valueOf).collect(Collectors.joining(","));
    }

    private static Set<Integer> numbers(String joined) {
        return joined.isEmpty()
                ? Set.of()
                : Stream.of(joined.split(",")).map(Integer::valueOf).collect(Collectors.toUnmodifiableSet());
    }
}
