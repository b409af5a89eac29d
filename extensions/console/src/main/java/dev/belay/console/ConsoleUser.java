package dev.belay.console;

import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A person who may open the console. Immutable.
 *
 * @param name goes into the history with each of their actions; at most 256 characters
 * @param role what they may do
 * @param tenant the only tenant whose operations they see; null, the default, for all
 */
public record ConsoleUser(String name, Role role, @Nullable String tenant) implements Serializable {
    private static final int LONGEST_NAME = 256;

    /** What a user may do. */
    public enum Role {
        /** Sees operations, with their arguments and results. */
        VIEWER,
        /** Also acts on them. */
        OPERATOR
    }

    public ConsoleUser {
        Objects.requireNonNull(role, "role");
        if (name.isBlank() || name.length() > LONGEST_NAME) {
            throw new IllegalArgumentException("A user's name goes into the history, so it must not be blank, and may"
                    + " have at most " + LONGEST_NAME + " characters");
        }
    }

    /** A user who may act on every tenant's operations. */
    public static ConsoleUser operator(String name) {
        return new ConsoleUser(name, Role.OPERATOR, null);
    }

    /** A user who may see every tenant's operations. */
    public static ConsoleUser viewer(String name) {
        return new ConsoleUser(name, Role.VIEWER, null);
    }

    /**
     * Confines the user to one tenant. A null is refused, so that a missing claim cannot open every tenant.
     *
     * <p>Another tenant's operation is then a 404, and breakers, limits and background work are hidden.
     */
    public ConsoleUser withTenant(String tenant) {
        return new ConsoleUser(name, role, Objects.requireNonNull(tenant, "tenant"));
    }
}
