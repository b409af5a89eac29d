package dev.belay.internal.ledger;

import dev.belay.Caller;
import dev.belay.internal.Hashes;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import java.util.Comparator;
import java.util.List;

/**
 * Names conversations in the ledger. A scope starts with a hash of the conversation's id, so the guards' index also serves a
 * search for that id. It holds only hashes, so it can stay when its caller's data is erased. The layout is part of the
 * ledger's format.
 */
public final class Scopes {
    private static final char SEPARATOR = ':';
    private static final int BATCH = 1000;

    private Scopes() {}

    public static String of(Caller caller) {
        return Hashes.brief(caller.conversationId())
                + SEPARATOR
                + Hashes.brief(caller.tenant().orElse(null), caller.principal().orElse(null), caller.conversationId());
    }

    /** A query for the guards of every caller with this conversation id. */
    static Sql guardsOf(String conversationId) {
        String stem = Hashes.brief(conversationId);
        return Sql.of("SELECT name, since FROM {schema}.belay_guards WHERE name > ? AND name < ?")
                .text(stem + SEPARATOR)
                .text(stem + (char) (SEPARATOR + 1));
    }

    /**
     * Replaces the scopes of format 1, which were the id itself, a space, and today's second hash. A migration script cannot,
     * since SQLite has no hash function. Workers may do this together, and again after a crash.
     */
    static void finishMigration(Dialect dialect) {
        record Scoped(String id, String scope, String intent) {
            String hashed() {
                return Hashes.brief(new Document(intent).text("conversation"))
                        + SEPARATOR
                        + scope.substring(scope.lastIndexOf(' ') + 1);
            }
        }
        if (!dialect.lookUp(Sql.of("SELECT plain_scopes FROM {schema}.belay_ledger WHERE id = 1"), Row::flag)
                .contains(true)) {
            return;
        }
        List<Scoped> page = List.of(new Scoped("", "", ""));
        do {
            page = dialect.lookUp(
                    Sql.of("SELECT id, scope, intent FROM {schema}.belay_operations WHERE id > ? ORDER BY id LIMIT ?")
                            .text(page.get(page.size() - 1).id())
                            .number(BATCH),
                    row -> new Scoped(row.text(), row.text(), row.text()));
            List<Scoped> plain = page.stream()
                    .filter(row -> row.scope().contains(" "))
                    .sorted(Comparator.comparing(Scoped::scope))
                    .toList();
            dialect.repeatableTransaction(Dialect.Durability.LAZY, transaction -> {
                transaction.updateAll(plain.stream()
                        .map(row -> Sql.of("UPDATE {schema}.belay_guards SET name = ? WHERE name = ?")
                                .text(row.hashed())
                                .text(row.scope()))
                        .toList());
                return transaction.updateAll(plain.stream()
                        .map(row -> Sql.of("UPDATE {schema}.belay_operations SET scope = ? WHERE id = ?")
                                .text(row.hashed())
                                .text(row.id()))
                        .toList());
            });
        } while (page.size() == BATCH);
        dialect.repeatableTransaction(
                Dialect.Durability.SYNCED,
                transaction -> transaction.update(
                        Sql.of("UPDATE {schema}.belay_ledger SET plain_scopes = FALSE WHERE id = 1")));
    }
}
