package dev.belay;

import java.util.List;
import java.util.Optional;

/**
 * Hears of each request for approval, at least once, and tells a person or decides by rule. It is called from many
 * threads. If it throws, the request stays open and is offered again.
 *
 * <p>It is also asked again if it overruns the call's deadline or its worker dies. Until it has answered, a person's
 * approval is recorded but runs nothing, because nobody knows yet how many people must approve.
 *
 * <p>It also hears of a request that an operator has edited or reopened. For a reopened one, only the number of people
 * in its answer counts, and a decline asks for one person who is not the caller.
 */
@FunctionalInterface
public interface Approver {
    /** Decides, or leaves the request open. After an approval the tool runs within the same call. */
    Answer review(Request request);

    /** An operation that awaits approval. Thread-safe. */
    interface Request {
        /** The operation as an operator sees it, with {@code @Sensitive} values masked. */
        Operation operation();

        /**
         * The bound value of one of the tool's parameters, unmasked.
         *
         * @throws IllegalArgumentException if the tool has no parameter of this name
         * @throws java.util.NoSuchElementException if the parameter is null in this call
         */
        <T> T argument(String name, Class<T> type);

        /** See {@link Operations#related}. */
        List<Operation> related();

        /** Whether it would pass a {@link Cap} that asks for an approval. */
        boolean overCap();

        /** Whether a person has lifted its decline. Only the number of people in the answer then counts. */
        boolean reopened();
    }

    /**
     * What an approver decided. Immutable.
     *
     * @param kind the decision
     * @param by the name that goes into the history, such as that of a rule
     * @param people how many different people, none of them the caller, must approve; zero if anyone may
     * @param message a decline's reason for the model
     */
    record Answer(Kind kind, String by, int people, Optional<String> message) {

        /** The decision. A later release may add constants. */
        public enum Kind {
            APPROVE,
            DECLINE,
            LEAVE_TO_A_PERSON
        }

        public Answer {
            if (kind != Kind.LEAVE_TO_A_PERSON && by.isBlank()) {
                throw new IllegalArgumentException("A decision must name who or what made it");
            }
            if (message.isPresent() && (kind != Kind.DECLINE || message.get().isBlank())) {
                throw new IllegalArgumentException("Only a decline takes a message, and it must not be blank");
            }
        }

        public static Answer approve(String by) {
            return new Answer(Kind.APPROVE, by, 0, Optional.empty());
        }

        /** Equal calls then get the same answer for {@link Timing#DECLINE}, and the task's other side effects stop. */
        public static Answer decline(String by) {
            return new Answer(Kind.DECLINE, by, 0, Optional.empty());
        }

        /** Leaves the request open for {@link Operations#approve} or {@link Operations#decline}. */
        public static Answer leaveToAPerson() {
            return new Answer(Kind.LEAVE_TO_A_PERSON, "", 0, Optional.empty());
        }

        /** Leaves the request open until this many different people have approved it, none of them the caller's principal. */
        public static Answer leaveToPeople(int people) {
            Require.positive("people", people);
            return new Answer(Kind.LEAVE_TO_A_PERSON, "", people, Optional.empty());
        }

        /** Makes a decline a rejection: the model gets this reason and may pass it on, and no other call is blocked. */
        public Answer withMessage(String message) {
            return new Answer(kind, by, people, Optional.of(message));
        }
    }
}
