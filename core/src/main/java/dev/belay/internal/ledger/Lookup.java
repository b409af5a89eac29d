package dev.belay.internal.ledger;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names a call, to find the operations that bear on it.
 *
 * @param scope the conversation
 * @param task the asking task
 * @param fingerprint the call's fingerprint; null to read only what is unreported, for a task's opening
 * @param key the hash of its operation key, if any
 * @param unnamedKey its unnamed key, if the conversation is unnamed
 * @param tool with {@code dependency}, says whose requests for approval matter; null for those of every tool
 */
public record Lookup(
        String scope,
        String task,
        @Nullable String fingerprint,
        @Nullable String key,
        @Nullable String unnamedKey,
        @Nullable String tool,
        String dependency) {

    /** No task has this id, so a lookup with it leaves nothing out as seen. */
    private static final String NO_TASK = "-";

    /** How many of the requests that are left to a person a task's opening reads, newest first. */
    public static final int REQUESTS_AT_OPENING = 10;

    public Lookup(
            String scope,
            String task,
            @Nullable String fingerprint,
            @Nullable String key,
            @Nullable String unnamedKey) {
        this(scope, task, fingerprint, key, unnamedKey, null, "");
    }

    /** Finds what the conversation has yet to be told, less what this task has seen. */
    public static Lookup atOpening(String scope, String task) {
        return new Lookup(scope, task, null, null, null);
    }

    /** Finds all that the conversation has yet to be told. */
    public static Lookup unreported(String scope) {
        return atOpening(scope, NO_TASK);
    }

    /** Finds all that bears on a call, whichever task has seen it. */
    public static Lookup forAnyTask(
            String scope, @Nullable String fingerprint, @Nullable String key, @Nullable String unnamedKey) {
        return new Lookup(scope, NO_TASK, fingerprint, key, unnamedKey);
    }

    /** The names of the guards that a plan for this call rests on. The conversation's is first. */
    public List<String> guardNames() {
        return Stream.of(scope, key, unnamedKey).filter(Objects::nonNull).toList();
    }
}
