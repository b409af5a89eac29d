package dev.belay.internal.ledger;

import dev.belay.Caller;
import dev.belay.internal.Hashes;
import dev.belay.internal.ledger.sql.Sql;

/**
 * Names conversations in the ledger. A scope starts with the conversation's id, so the guards' index also serves a
 * search for that id. The layout is part of the ledger's format.
 */
public final class Scopes {
    private static final int LONGEST_PLAIN_ID = 48;

    private Scopes() {}

    public static String of(Caller caller) {
        return stem(caller.conversationId())
                + ' '
                + Hashes.brief(caller.tenant().orElse(null), caller.principal().orElse(null), caller.conversationId());
    }

    /** A query for the guards of every caller with this conversation id. */
    static Sql guardsOf(String conversationId) {
        String stem = stem(conversationId);
        return Sql.of("SELECT name, since FROM {schema}.belay_guards WHERE name > ? AND name < ?")
                .text(stem + ' ')
                .text(stem + (char) (' ' + 1));
    }

    /** A stem has no space, or the range of one id would hold all the ids that start with it. */
    private static String stem(String id) {
        return id.length() <= LONGEST_PLAIN_ID && !id.contains(" ") ? id : Hashes.brief(id);
    }
}
