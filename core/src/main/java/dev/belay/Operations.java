package dev.belay;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The operator's side of the ledger. Thread-safe. It does not check who the operator is; the application does.
 *
 * <p>An action returns where the operation then stands. One that is not allowed changes nothing and returns {@code
 * BLOCKED}, with the operation's effect and the reason as its message. One that needs a tool which this process lacks is
 * recorded for a worker that has it, and returns {@code IN_PROGRESS}. An action on an unknown id throws {@link
 * java.util.NoSuchElementException}, and any method may throw {@link LedgerException}.
 */
public interface Operations {
    /** The operation with this id; empty if there is none, or retention has removed it. */
    Optional<Operation> get(String id);

    /** All operations in a state, oldest first. For settled states, which grow without bound, use a query. */
    List<Operation> list(OperationState state);

    /** One page of the operations that match. */
    Page<Operation> list(OperationQuery query);

    /** What has happened to an operation, in order; empty for an unknown id. */
    List<HistoryEntry> history(String id);

    /**
     * Approves an operation and runs its stored arguments, on behalf of the caller who asked. It is refused if this
     * process cannot decrypt them, since nobody can then have read them here. If it no longer awaits a decision, the
     * outcome says where it stands. Where several people must approve, it runs on the last one's word. For an operation in
     * doubt whose approval has lapsed, this renews the approval and retries it, if that is safe. See also {@link #despite}. */
    Outcome approve(String id, String by);

    /**
     * Approves other arguments than those that were asked for. They are validated, and make a new operation in place of this one,
     * whose outcome is returned. It inherits no approval or confirmation, and the original call is blocked from then on.
     *
     * @param editedArguments the whole arguments object as JSON. A {@code @Sensitive} value that is left masked stays as it was.
     *     A date may stay in ISO 8601, as it is shown, even if its parameter has a {@code @JsonFormat} pattern.
     */
    Outcome approve(String id, String by, String editedArguments);

    /**
     * The conversation's other open requests that could be this one with other values, as after "make it 30, not 50". Empty if it
     * awaits no decision.
     */
    List<Operation> related(String id);

    /** Declines an operation. Equal calls then get the same answer for {@link Timing#DECLINE}. */
    default Outcome decline(String id, String by) {
        return decline(id, by, "");
    }

    /** Declines an operation, with a reason for its history. The model does not see the reason. */
    Outcome decline(String id, String by, String reason);

    /**
     * Declines an operation with a message that the model may pass on. It acts as a tool's rejection, and blocks
     * nothing else.
     */
    Outcome reject(String id, String by, String message);

    /** Gives up an operation that awaits approval or is deferred. */
    Outcome withdraw(String id, String by);

    /**
     * Settles a doubt with what a person found out.
     *
     * @param effect {@code APPLIED} or {@code NOT_APPLIED}
     * @param reason the evidence, for the history
     */
    Outcome resolve(String id, Effect effect, String by, String reason);

    /** Asks the tool's reconciler now. It never runs the tool. */
    Outcome reconcile(String id, String by);

    /**
     * Gives an operation that is deferred or in doubt new attempts. It is reconciled first, and sent again only if safe. A
     * declined one is put up for approval again. See also {@link #despite}.
     */
    Outcome retry(String id, String by);

    /**
     * Reverses a succeeded operation with its tool's {@code @Undoes} method, and returns the outcome of that undo. It
     * is refused while a later operation of the conversation is in doubt, and in a process without the tool.
     * Afterwards, equal calls are blocked. If its undo is deferred, this tries that again.
     */
    Outcome undo(String id, String by);

    /**
     * Settles the operation that a tool's service accepted under this reference as done; see {@link Pending}. The report may come
     * twice, or before the tool has returned: it is then kept, and the outcome is {@code IN_PROGRESS}. One that contradicts an earlier
     * report raises a dead letter.
     *
     * @param result of the tool's result type, or JSON of it. A process without the tool records the success without it.
     */
    Outcome complete(String tool, String reference, @Nullable Object result);

    /** As {@link #complete}, for an operation that the service will not carry out. The model may see the message. */
    Outcome fail(String tool, String reference, String message);

    /** A view whose actions are refused unless the operation is still at this {@link Operation#revision()}. */
    Operations ifUnchanged(int revision);

    /**
     * A view whose {@link #approve} and {@link #retry} go ahead although another operation may have done the same. Without
     * it they return {@code BLOCKED}, and name the newest such operation in {@link Outcome#blockedBy()}. Pass that id once
     * a person has seen that the two are different actions; it covers the older ones too, and goes into the history.
     *
     * <p>Such an operation is, may be or is about to be applied. It is either an equal call of another unnamed
     * conversation, or it has the same conversation and the same tool or dependency, and was asked for later or was
     * deferred and has run since. Calls from one reply of the model never block each other in this way. Nor do calls
     * about different subjects, or those whose operation keys differ in more than spelling.
     *
     * <p>A deferred operation is also held back by an equal call that has run since for the same tenant and principal, in
     * any conversation.
     */
    Operations despite(String otherOperationId);

    /** The time by the ledger's clock, against which an operation's age is measured. */
    Instant now();

    /** What is not settled, for one tenant, or for all if it is null. */
    Backlog backlog(@Nullable String tenant);

    /** The operations recorded in each step of the last {@code period}, for one tenant, or for all if it is null. */
    List<Activity> activity(@Nullable String tenant, Duration period, Duration step);

    /** Removes what is past the application's {@link Timing#RETENTION}, as its workers do every hour, and counts it. */
    long purge();

    /**
     * Removes operations that settled longer ago than this, keeping a tombstone for each {@code @OperationKey}.
     *
     * @return how many were removed
     * @throws IllegalArgumentException if operations of that age still protect against duplicates
     */
    long purge(Duration olderThan);

    /**
     * Removes one person's data from their settled operations, in all their conversations. What is left still prevents
     * duplicates and counts against caps.
     *
     * <ul>
     *   <li>The arguments, result, message, key label, label, locale, trace and the history's details are removed.
     *   <li>The principal, the conversation's id, and the person's name where they acted become {@code (erased)} and a
     *       hash.
     *   <li>The tool, tenant, states, times and operators' names stay until retention removes them. The history ends
     *       with {@code ERASED}.
     *   <li>The hash of an operation key stays. That of the arguments stays while it prevents a duplicate, which under
     *       an operation key is for good.
     *   <li>An amount that counts against a cap stays, under a hash, until the cap's period ends.
     * </ul>
     *
     * <p>On SQLite nothing is left in the files, because each call rebuilds the file with {@code VACUUM}. That needs
     * free space of twice its size, and writes wait meanwhile. On PostgreSQL nothing is left that a query shows, and
     * Belay turns off the statistics that would sample these columns, but the server's files and WAL keep old row
     * versions until it reuses the space.
     *
     * @param person names the principal and the tenant; its conversation does not matter
     * @throws IllegalArgumentException if it has no principal
     */
    Erasure erase(Caller person, String by);

    /**
     * Runs one pass of recovery now, and returns when it is done. The same pass runs in the background.
     *
     * <p>Each dependency, the approver and the dead-letter sink get up to 32 operations at once, from a queue of their
     * own, so one that hangs holds up only its own operations. A callback that is still running for an operation is not
     * called for it again. If no worker has an operation's tool any more, any worker expires it or sends it to review,
     * 15 minutes late.
     */
    void recover();
}
