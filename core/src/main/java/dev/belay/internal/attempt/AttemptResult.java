package dev.belay.internal.attempt;

import dev.belay.Failure;
import dev.belay.Verdict;
import dev.belay.internal.failure.Diagnosis;
import org.jspecify.annotations.Nullable;

/** How one attempt ended. */
public sealed interface AttemptResult {

    /**
     * The code returned, so a side effect has been applied, whatever the verdict on its value.
     *
     * @param output the value as JSON; null if it is invalid
     */
    record Returned(@Nullable Object value, @Nullable String output, Verdict verdict) implements AttemptResult {
        private static final Verdict VALID = Verdict.valid();

        public static Returned valid(@Nullable Object value, @Nullable String output) {
            return new Returned(value, output, VALID);
        }

        public static Returned invalid(Verdict verdict) {
            return new Returned(null, null, verdict);
        }

        /** What is wrong with the value; null if nothing is. */
        public @Nullable String problem() {
            return verdict.kind() == Verdict.Kind.VALID ? null : verdict.reason();
        }
    }

    /**
     * The code threw, was never entered, or was given up on.
     *
     * @param stillRunning whether it was given up on, so that its real result is yet to come
     */
    record Failed(Diagnosis diagnosis, @Nullable Throwable error, boolean stillRunning) implements AttemptResult {
        public static Failed of(Failure failure, @Nullable String message) {
            return new Failed(new Diagnosis(failure, message, 1, null), null, false);
        }

        public Failure failure() {
            return diagnosis.failure();
        }

        /** The text for the caller, if there is any. */
        public @Nullable String message() {
            return diagnosis.message();
        }
    }
}
