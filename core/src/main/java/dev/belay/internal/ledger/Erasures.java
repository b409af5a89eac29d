package dev.belay.internal.ledger;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.Caller;
import dev.belay.HistoryEntry;
import dev.belay.internal.Pseudonyms;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.ledger.completion.CompletionRows;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.StoredText;
import dev.belay.internal.ledger.sql.Transaction;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.StoredOperation;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes a person's data out of operations, and leaves the facts and hashes by which they prevent duplicates. Thread-safe. */
public final class Erasures {
    /**
     * The documents' texts that are known to be Belay's own. Any other goes, so that a field which is added later cannot
     * keep a person's data by oversight.
     */
    private static final Set<String> IMPERSONAL = Set.of(
            "signature",
            "kind",
            "reply",
            "createdClock",
            "failureClass",
            "inDoubt",
            "inFlight",
            "firstAttemptClock",
            "failedClock",
            "runner",
            "task",
            "seenBy",
            "request",
            "user",
            "replacedBy",
            "undoes",
            "undoAfter",
            "undoneBy",
            "decisionClock");

    private static final String IDS = "SELECT id FROM {schema}.belay_operations ";
    private static final String LOCK = "UPDATE {schema}.belay_operations SET version = version + 1 WHERE id = ?";
    private static final String READ = "SELECT " + OperationRows.COLUMNS.replaceAll("o\\.(arguments|output)", "NULL")
            + ", o.intent, o.progress, o.history FROM {schema}.belay_operations AS o WHERE id = ?";
    private static final String ERASE = """
            UPDATE {schema}.belay_operations
            SET principal = ?, key_label = NULL, arguments = NULL, output = NULL, intent = ?, progress = ?, history = ?,
                forget = ?
            WHERE id = ?""";

    private record Found(StoredOperation operation, String intent, String progress, String history) {}

    private final Dialect dialect;

    Erasures(Dialect dialect) {
        this.dialect = dialect;
    }

    /** The ids of all a principal's operations and tombstones, from one snapshot, oldest first. */
    public List<String> idsOf(@Nullable String tenant, String principal) {
        List<Sql> ranges = new ArrayList<>();
        ListingRange.holding(state -> true).forEach(range -> ranges.add(range.through("belay_by_principal")));
        ranges.add(Sql.of("{using belay_tombstones} WHERE listed_as IS NULL"));
        List<Sql> theirs = ranges.stream()
                .map(range -> range.within(IDS + "%s AND principal = ? AND coalesce(tenant, '') = coalesce(?, '')")
                        .text(principal)
                        .text(tenant))
                .toList();
        return dialect.survey(Sql.join(" UNION ALL ", theirs), Row::text).stream()
                .sorted()
                .toList();
    }

    /**
     * Erases those of these operations that pass a test, in one transaction.
     *
     * @param by goes into their histories
     * @return the ids of those that it erased
     */
    public List<String> erase(List<String> ids, Predicate<StoredOperation> erasable, String by) {
        return dialect.repeatableTransaction(Dialect.Durability.SYNCED, transaction -> {
            // This locks the rows, and makes whoever has read one read it again before writing.
            transaction.updateAll(ids.stream().map(id -> Sql.of(LOCK).text(id)).toList());
            List<String> erased = new ArrayList<>();
            List<Sql> statements = new ArrayList<>();
            for (Found found : read(transaction, ids)) {
                if (Pseudonyms.isErased(found.operation().intent().caller())) {
                    erased.add(found.operation().id());
                } else if (erasable.test(found.operation())) {
                    erased.add(found.operation().id());
                    statements.add(erasing(found, by, dialect.now()));
                }
            }
            transaction.updateAll(statements);
            CompletionRows.eraseReports(transaction, erased);
            return erased;
        });
    }

    /** Returns once the database's files hold no readable copy of what has been erased, as far as a client can see to it. */
    public void removeOldCopies() {
        dialect.removeOldCopies();
    }

    private static List<Found> read(Transaction transaction, List<String> ids) throws SQLException {
        List<Found> found = new ArrayList<>();
        for (String id : ids) {
            found.addAll(transaction.query(
                    Sql.of(READ).text(id),
                    row -> new Found(OperationRows.read(row), row.text(), row.text(), row.text())));
        }
        return found;
    }

    private static Sql erasing(Found found, String by, Instant now) {
        StoredOperation operation = found.operation();
        Caller caller = operation.intent().caller();
        Caller pseudonym = Pseudonyms.of(caller);
        String principal = pseudonym.principal().orElseThrow();
        // The person may have confirmed or declined the operation, or asked for the erasure. Operators keep their
        // names.
        UnaryOperator<String> actor = name -> names(name, caller.principal().orElseThrow()) ? principal : name;

        ObjectNode intent = impersonal(found.intent()).put("conversation", pseudonym.conversationId());
        ObjectNode progress = impersonal(found.progress());
        if (operation.decision() != null) {
            progress.put(
                    "decidedBy",
                    StoredText.encode(actor.apply(operation.decision().by())));
        }
        List<HistoryEntry> history = new ArrayList<>();
        if (!operation.tombstone()) {
            for (HistoryEntry entry : HistoryColumn.read(found.history())) {
                history.add(new HistoryEntry(
                        entry.at(), entry.kind(), entry.state(), entry.actor().map(actor), ""));
            }
            history.add(new HistoryEntry(
                    now, HistoryEntry.Kind.ERASED, operation.state(), Optional.of(actor.apply(by)), ""));
            progress.put("revision", operation.revision() + 1);
        }
        return Sql.of(ERASE)
                .text(principal)
                .text(intent.toString())
                .text(progress.toString())
                .text(HistoryColumn.write(history))
                .text(Writes.forgetWithoutValues(operation))
                .text(operation.id());
    }

    private static ObjectNode impersonal(String document) {
        ObjectNode kept = Json.NODES.objectNode();
        try {
            Json.read(document).forEachEntry((name, value) -> {
                if (value.isNumber() || value.isBoolean() || IMPERSONAL.contains(name)) {
                    kept.set(name, value);
                }
            });
        } catch (JsonProcessingException e) {
            throw Document.damaged(e);
        }
        return kept;
    }

    /** Whether an actor's name is the principal's, or holds it whole, as "console:ann@example.com" does. "joanna" is not "ann". */
    private static boolean names(String actor, String principal) {
        String whole = "(?iu)(?<![\\p{L}\\p{N}._-])" + Pattern.quote(principal.strip()) + "(?![\\p{L}\\p{N}._-])";
        return Consent.isSamePerson(actor, principal)
                || Pattern.compile(whole).matcher(actor).find();
    }
}
