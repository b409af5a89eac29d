package dev.belay.internal.operation;

import dev.belay.Caller;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What was asked for. Once it is recorded, only the upkeep of its hashes changes it, and a further request for an undo.
 *
 * @param id a time-ordered UUID, which is also the idempotency key
 * @param tool the first name that the tool had
 * @param signature a hash of the tool's parameters, which says what version of it stored the arguments
 * @param fingerprint a hash of the tool's name and the bound values
 * @param scope the conversation, as the ledger names it
 * @param sequence the version that recording it gave the conversation's guard, which orders a conversation's operations
 * @param key its {@code @OperationKey}, if it has one
 * @param unnamedKey a hash that equal calls in all unnamed conversations share; null in a named one
 * @param dependency the dependency that the tool names, or empty
 * @param kind with {@code keyTtl} and {@code reconcilable}, lets a process without the tool judge a retry
 * @param repeatOf the operation that this one deliberately repeats
 * @param trace the span that it was recorded in, as a W3C {@code traceparent}
 * @param reply the task that asked and the reply of its model, as {@code task/3}, or else {@link #replyOfEdit}; null
 *     in a tombstone and in an operation of format 1
 * @param createdClock the clock's offset at {@code createdAt}; null if it was not recorded
 * @param undo what it reverses; null unless it is an undo
 */
public record Intent(
        String id,
        String tool,
        String signature,
        String fingerprint,
        Caller caller,
        String scope,
        long sequence,
        @Nullable Key key,
        @Nullable String unnamedKey,
        String dependency,
        String owner,
        ToolEffect.Kind kind,
        Duration keyTtl,
        boolean needsApproval,
        boolean reconcilable,
        @Nullable String repeatOf,
        @Nullable String trace,
        @Nullable String reply,
        Instant createdAt,
        @Nullable ClockOffset createdClock,
        Terms terms,
        @Nullable Undo undo) {

    private static final String EDIT_OF = "edit of ";

    /** What stands for the reply in an approver's edited version of a request, which no model asked for. */
    public static String replyOfEdit(String requestId) {
        return EDIT_OF + requestId;
    }

    /** The request of which this is an approver's edited version; null if it is none. */
    public @Nullable String editOf() {
        return reply != null && reply.startsWith(EDIT_OF) ? reply.substring(EDIT_OF.length()) : null;
    }

    public @Nullable String keyHash() {
        return key == null ? null : key.hash();
    }

    /** Whether its tool sets a value, so that doing it again is never a duplicate. */
    public boolean isNatural() {
        return kind == ToolEffect.Kind.NATURAL;
    }

    /** Whether this task was the first to ask for it. */
    public boolean wasMadeBy(@Nullable String task) {
        return task != null && task.equals(task());
    }

    /** The task that first asked for it; null if none did, or that was not recorded. */
    public @Nullable String task() {
        return reply == null || reply.lastIndexOf('/') <= 0 ? null : reply.substring(0, reply.lastIndexOf('/'));
    }

    /** The same without its trace, its reply and its terms. */
    Intent withoutOrigin() {
        return with(null, null, Terms.NONE, undo);
    }

    public Intent withUndo(@Nullable Undo undo) {
        return with(trace, reply, terms, undo);
    }

    private Intent with(@Nullable String trace, @Nullable String reply, Terms terms, @Nullable Undo undo) {
        return new Intent(
                id,
                tool,
                signature,
                fingerprint,
                caller,
                scope,
                sequence,
                key,
                unnamedKey,
                dependency,
                owner,
                kind,
                keyTtl,
                needsApproval,
                reconcilable,
                repeatOf,
                trace,
                reply,
                createdAt,
                createdClock,
                terms,
                undo);
    }

    /**
     * An operation key.
     *
     * @param hash of tenant, tool and key values
     * @param label the values as an operator would search for them, with sensitive ones masked
     */
    public record Key(String hash, String label) {}

    /**
     * What the tool and its application declared when an operation was recorded. They are stored so that a process without the
     * tool, such as the command line, describes and treats the operation alike.
     *
     * @param label the template of its label; empty for an operation of format 1
     * @param subjects the paths of its subjects within the arguments
     * @param callsOnSettled whether the application has an {@code onSettled} callback
     * @param transactional whether its attempts leave their mark in the application's database
     */
    public record Terms(String label, List<String> subjects, boolean callsOnSettled, boolean transactional) {
        public static final Terms NONE = new Terms("", List.of(), false, false);
    }

    /**
     * What an undo reverses.
     *
     * @param after the undo that must end first, since a task's steps are undone last first
     */
    public record Undo(String originalId, @Nullable String after, boolean byOperator) {
        /** A further request can give it another undo to wait for, or make it an operator's, but takes neither away. */
        public Undo askedAgain(Undo request) {
            return new Undo(
                    originalId, request.after != null ? request.after : after, byOperator || request.byOperator);
        }
    }
}
