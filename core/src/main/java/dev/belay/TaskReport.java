package dev.belay;

import java.util.List;
import java.util.Optional;

/**
 * What a task's side effects came to, according to the ledger and not the model. Immutable.
 *
 * @param caller the conversation; run a retry under it, so that finished work is recognised
 * @param entries one for each side effect asked for, in order
 * @param stoppedBy why the task ended early, such as {@code BUDGET_EXHAUSTED} or {@code CANCELLED}
 */
public record TaskReport(Caller caller, List<Entry> entries, Optional<FailureClass> stoppedBy) {
    public TaskReport {
        entries = List.copyOf(entries);
    }

    /**
     * One side effect that the task asked for. Immutable.
     *
     * @param outcome where it stands now, without its output. {@code ALREADY_DONE} means that an earlier task did it.
     * @param askedAgain whether the task asked again once it was done, and did not follow with {@code repeat_operation}
     * @param repaired whether it failed, and a later call went through that is shown to be its correction: an
     *     equal one, one under the same operation key, or one that keeps its values and mends only their form
     * @param confirmedLate whether it succeeded after the task last heard of it, so that the model does not know
     */
    public record Entry(Outcome outcome, boolean askedAgain, boolean repaired, boolean confirmedLate) {
        /** Whether the task got exactly what it asked for. */
        public boolean isFulfilled() {
            return repaired || (outcome.status() == Outcome.Status.SUCCEEDED && !askedAgain);
        }
    }

    /** The entries that the task did not get as it asked. */
    public List<Entry> unfulfilled() {
        return entries.stream().filter(entry -> !entry.isFulfilled()).toList();
    }

    /** Whether the ledger confirms this operation as applied. */
    public boolean confirms(String operationId) {
        return entries.stream()
                .map(Entry::outcome)
                .anyMatch(outcome -> outcome.effect() == Effect.APPLIED
                        && outcome.operationId().equals(Optional.of(operationId)));
    }
}
