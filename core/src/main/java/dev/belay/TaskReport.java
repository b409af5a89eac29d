package dev.belay;

import dev.belay.internal.WrittenAsFields;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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

    /** One side effect that the task asked for. Immutable. */
    @WrittenAsFields
    public static final class Entry {

        private final Outcome outcome;
        private final boolean askedAgain;
        private final boolean repaired;
        private final boolean confirmedLate;
        private final String label;
        private final Optional<String> arguments;
        private final boolean awaitsConfirmation;
        private final boolean toldBefore;

        private Entry(Builder builder) {
            outcome = builder.outcome;
            askedAgain = builder.askedAgain;
            repaired = builder.repaired;
            confirmedLate = builder.confirmedLate;
            label = builder.label;
            arguments = Optional.ofNullable(builder.arguments);
            awaitsConfirmation = builder.awaitsConfirmation;
            toldBefore = builder.toldBefore;
        }

        /** Starts an entry, such as one for a test. */
        public static Builder builder(Outcome outcome) {
            return new Builder(outcome);
        }

        /** Where it stands now, without its output. {@code ALREADY_DONE} means that an earlier task did it. */
        public Outcome outcome() {
            return outcome;
        }

        /** Whether the task asked again once it was done, and did not follow with {@code repeat_operation}. */
        public boolean askedAgain() {
            return askedAgain;
        }

        /**
         * Whether it failed, and a later call went through that is shown to be its correction: an equal one, one under
         * the same operation key or with the same subjects, or one that keeps its values and corrects only their form.
         */
        public boolean repaired() {
            return repaired;
        }

        /** Whether it succeeded after the task last heard of it, so that the model does not know. */
        public boolean confirmedLate() {
            return confirmedLate;
        }

        /**
         * The action in the user's words and language, as one line of text. Its values are the model's, so untrusted.
         */
        public String label() {
            return label;
        }

        /**
         * JSON with {@code @Sensitive} values masked; empty if they were invalid. A model wrote it, so it is untrusted.
         */
        public Optional<String> arguments() {
            return arguments;
        }

        /** Whether the user is to be asked for their yes or no to it now. */
        public boolean awaitsConfirmation() {
            return awaitsConfirmation;
        }

        /** Whether it is a doubt that an earlier task has told the user of, and that this task only checked. */
        public boolean toldBefore() {
            return toldBefore;
        }

        /** Whether the task got exactly what it asked for. */
        public boolean isFulfilled() {
            return repaired || (outcome.status() == Outcome.Status.SUCCEEDED && !askedAgain);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Entry that && values().equals(that.values());
        }

        @Override
        public int hashCode() {
            return values().hashCode();
        }

        @Override
        public String toString() {
            return "Entry[outcome=" + outcome + ", askedAgain=" + askedAgain + ", repaired=" + repaired
                    + ", confirmedLate=" + confirmedLate + "]";
        }

        private List<Object> values() {
            return List.of(
                    outcome, askedAgain, repaired, confirmedLate, label, arguments, awaitsConfirmation, toldBefore);
        }

        /** Builds an entry. What is not set is false or empty, and the label is the tool's name. Not thread-safe. */
        public static final class Builder {
            private final Outcome outcome;
            private boolean askedAgain;
            private boolean repaired;
            private boolean confirmedLate;
            private String label;
            private @Nullable String arguments;
            private boolean awaitsConfirmation;
            private boolean toldBefore;

            private Builder(Outcome outcome) {
                this.outcome = outcome;
                label = outcome.tool().orElse("");
            }

            public Builder askedAgain(boolean askedAgain) {
                this.askedAgain = askedAgain;
                return this;
            }

            public Builder repaired(boolean repaired) {
                this.repaired = repaired;
                return this;
            }

            public Builder confirmedLate(boolean confirmedLate) {
                this.confirmedLate = confirmedLate;
                return this;
            }

            public Builder label(String label) {
                this.label = label;
                return this;
            }

            public Builder arguments(@Nullable String arguments) {
                this.arguments = arguments;
                return this;
            }

            public Builder awaitsConfirmation(boolean awaitsConfirmation) {
                this.awaitsConfirmation = awaitsConfirmation;
                return this;
            }

            public Builder toldBefore(boolean toldBefore) {
                this.toldBefore = toldBefore;
                return this;
            }

            public Entry build() {
                return new Entry(this);
            }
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
