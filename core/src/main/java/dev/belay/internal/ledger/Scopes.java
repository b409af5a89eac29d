package dev.belay.internal.ledger;

import dev.belay.Caller;
import dev.belay.internal.Hashes;
import dev.belay.internal.ledger.sql.Sql;

/**
 * Names conversations in the ledger. A scope starts with the conversation's id, so the indexes that calls need also serve a
 * search for that id, and conversations with rising ids share pages. The layout is part of the ledger's format.
 */
public final class Scopes {
    private static final int LONGEST_PLAIN_ID = 48;

    private Scopes() {}

    public static String of(Caller caller) {
        return stem(caller.conversationId())
                + ' '
                + Hashes.brief(caller.tenant().orElse(null), caller.principal().orElse(null), caller.conversationId());
    }

    /** A condition that holds for the operations of every caller with this conversation id. */
    static Sql ofConversation(String id) {
        String stem = stem(id);
        return Sql.of("scope > ? AND scope < ? AND conversation = ?")
                .text(stem + ' ')
                .text(stem + (char) (' ' + 1))
                .text(id);
    }

    /** A stem has no space, or the range of one id would hold all the ids that start with it. */
    private static String stem(String id) {
        return id.length() <= LONGEST_PLAIN_ID && !id.contains(" ") ? id : Hashes.brief(id);
    }
}
