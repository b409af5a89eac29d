package dev.belay;

import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * On whose behalf a task runs. Tenant, principal and conversation id together are the conversation: the scope within
 * which equal calls are one operation. Immutable.
 */
public final class Caller {
    private static final String UNNAMED = "unnamed-conversation-";
    private static final int MAX_LENGTH = 512;

    private final String conversationId;
    private final @Nullable String tenant;
    private final @Nullable String principal;
    private final @Nullable Locale locale;

    private Caller(
            String conversationId, @Nullable String tenant, @Nullable String principal, @Nullable Locale locale) {
        this.locale = locale;
        this.conversationId = conversationId;
        this.tenant = tenant;
        this.principal = principal;
    }

    /** A caller in the conversation with this id, with no tenant or principal. */
    public static Caller conversation(String id) {
        return new Caller(checked("conversation id", id), null, null, null);
    }

    /**
     * A conversation under a random id, for a caller who has none. A retry could not be recognised by that id, so all
     * unnamed conversations share one guard against equal calls.
     */
    public static Caller unnamed() {
        return conversation(UNNAMED + UUID.randomUUID());
    }

    /** Sets the customer or organisation. Operation keys and limits are kept apart by tenant. */
    public Caller withTenant(String tenant) {
        return new Caller(conversationId, checked("tenant", tenant), principal, locale);
    }

    /** Sets the user. */
    public Caller withPrincipal(String principal) {
        return new Caller(conversationId, tenant, checked("principal", principal), locale);
    }

    /** Sets the language of Belay's words to the user. It is no part of the conversation's identity, or of equality. */
    public Caller withLocale(Locale locale) {
        return new Caller(conversationId, tenant, principal, Objects.requireNonNull(locale, "locale"));
    }

    public String conversationId() {
        return conversationId;
    }

    public Optional<String> tenant() {
        return Optional.ofNullable(tenant);
    }

    public Optional<String> principal() {
        return Optional.ofNullable(principal);
    }

    /** The user's language. Without one, Belay writes English. */
    public Optional<Locale> locale() {
        return Optional.ofNullable(locale);
    }

    /** Whether the conversation id came from {@link #unnamed()}. */
    public boolean isUnnamed() {
        return conversationId.startsWith(UNNAMED);
    }

    private static String checked(String name, String value) {
        Objects.requireNonNull(value, name);
        if (value.isBlank() || value.length() > MAX_LENGTH) {
            throw new IllegalArgumentException(
                    "A " + name + " must not be blank, and may have at most " + MAX_LENGTH + " characters");
        }
        // A database would refuse or alter these, and two callers could then become one.
        if (value.codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
            throw new IllegalArgumentException("A " + name + " must not hold a NUL or half of a surrogate pair");
        }
        return value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Caller that
                && conversationId.equals(that.conversationId)
                && Objects.equals(tenant, that.tenant)
                && Objects.equals(principal, that.principal);
    }

    @Override
    public int hashCode() {
        return Objects.hash(conversationId, tenant, principal);
    }

    @Override
    public String toString() {
        return "Caller[conversation=" + conversationId + ", tenant=" + tenant + ", principal=" + principal + "]";
    }
}
