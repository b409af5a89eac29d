package dev.belay;

/**
 * Hears of each request for approval, at least once, and tells a person or decides by rule. It is called from many
 * threads. If it throws, the request stays open and is offered again.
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
    }

    /**
     * What an approver decided. Immutable.
     *
     * @param kind the decision
     * @param by the name that goes into the history, such as that of a rule
     */
    record Answer(Kind kind, String by) {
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
        }

        public static Answer approve(String by) {
            return new Answer(Kind.APPROVE, by);
        }

        public static Answer decline(String by) {
            return new Answer(Kind.DECLINE, by);
        }

        /** Leaves the request open for {@link Operations#approve} or {@link Operations#decline}. */
        public static Answer leaveToAPerson() {
            return new Answer(Kind.LEAVE_TO_A_PERSON, "");
        }
    }
}
