package dev.belay.internal.ledger;

import dev.belay.internal.operation.StoredOperation;
import java.util.List;

/**
 * The operations that bear on a call, read no earlier than the guards. Its size follows what is open, not the length of
 * the conversation.
 *
 * @param guards those named by the lookup's scope, key and unnamed key, in that order
 * @param operations each once, in no order. They are:
 *     <ul>
 *       <li>the conversation's unreported ones, which include all unsettled ones, except those that the
 *           asking task has seen or is running for the first time, and requests that the lookup does not ask for;
 *       <li>with the fingerprint, its latest reported success, reported failure, and operation seen by the asking task;
 *       <li>under the key, all that have not failed (tombstones too), and the latest failed one with the fingerprint;
 *       <li>the unreported ones with the unnamed key that have not failed, and are not deferred with no retry requested.
 *     </ul>
 */
public record LookupResult(List<Guard> guards, List<StoredOperation> operations) {
    public Guard conversationGuard() {
        return guards.get(0);
    }

    /** The sequence of the conversation's next operation. */
    public long nextSequence() {
        return conversationGuard().nextVersion();
    }
}
