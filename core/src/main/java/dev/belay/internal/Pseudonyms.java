package dev.belay.internal;

import dev.belay.Caller;

/**
 * The hashes that stand in for a caller whose data has been erased. They show no name, but the caller can still be
 * recognised by them, so an erased operation goes on preventing duplicates. Their layout is part of the ledger's format.
 */
public final class Pseudonyms {
    public static final String PREFIX = "(erased) ";

    private Pseudonyms() {}

    public static Caller of(Caller caller) {
        String tenant = caller.tenant().orElse(null);
        String principal = caller.principal().orElse(null);
        Caller pseudonym = Caller.conversation(PREFIX + Hashes.brief(tenant, principal, caller.conversationId()))
                .withPrincipal(PREFIX + Hashes.brief(tenant, principal));
        return tenant == null ? pseudonym : pseudonym.withTenant(tenant);
    }

    public static boolean isErased(Caller stored) {
        return stored.conversationId().startsWith(PREFIX);
    }

    /** Whether an operation's stored caller is this conversation, erased or not. */
    public static boolean isSameConversation(Caller stored, Caller caller) {
        return stored.equals(caller) || (isErased(stored) && stored.equals(of(caller)));
    }

    /** Whether an operation's stored caller has this caller's principal, erased or not. */
    public static boolean isSamePrincipal(Caller stored, Caller caller) {
        return stored.principal().equals(caller.principal())
                || (isErased(stored) && stored.principal().equals(of(caller).principal()));
    }
}
