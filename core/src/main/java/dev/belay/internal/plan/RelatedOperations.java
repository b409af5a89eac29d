package dev.belay.internal.plan;

import dev.belay.internal.operation.StoredOperation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger holds that bears on one call.
 *
 * @param all the conversation's open and unreported operations, those equal to the call, and those under its keys
 * @param movedOnFrom the ids of equal successes after which the conversation has had a different success reported
 * @param subjects by operation id; empty if the call itself has none
 * @param named the operation that a retry names, that an undo reverses, or that already repeats the one that a repeat names
 * @param possibleRedo for a retry, the newest operation that may since have done the same
 */
public record RelatedOperations(
        List<StoredOperation> all,
        Set<String> movedOnFrom,
        Map<String, Subjects> subjects,
        @Nullable StoredOperation named,
        @Nullable StoredOperation possibleRedo,
        Access access) {

    public static final RelatedOperations UNREADABLE =
            new RelatedOperations(List.of(), Set.of(), Map.of(), null, null, Access.NONE);
    public static final RelatedOperations NOTHING =
            new RelatedOperations(List.of(), Set.of(), Map.of(), null, null, Access.READ_WRITE);

    /** What the ledger can do at the moment. One on a full disk can often still be read. */
    public enum Access {
        READ_WRITE,
        READ_ONLY,
        NONE
    }

    /** The same operations, once a write has failed. */
    public RelatedOperations readOnly() {
        return access == Access.NONE
                ? this
                : new RelatedOperations(all, movedOnFrom, subjects, named, possibleRedo, Access.READ_ONLY);
    }

    Subjects subjectsOf(StoredOperation operation) {
        return subjects.getOrDefault(operation.id(), Subjects.NONE);
    }

    Optional<StoredOperation> withId(@Nullable String id) {
        return all.stream().filter(operation -> operation.id().equals(id)).findFirst();
    }
}
