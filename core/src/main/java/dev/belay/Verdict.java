package dev.belay;

import java.util.Optional;

/**
 * A {@link ResultValidator}'s finding. Immutable.
 *
 * @param kind what was found
 * @param reason what is wrong, in words meant for the model; empty if nothing is
 */
public record Verdict(Kind kind, String reason) {
    /** What was found: one constant for each of the factory methods. A later release may add constants. */
    public enum Kind {
        VALID,
        INVALID,
        INSUFFICIENT_CONTEXT,
        UNSAFE
    }

    /** Nothing is wrong. */
    public static Verdict valid() {
        return new Verdict(Kind.VALID, "");
    }

    /** Wrong, but it could be put right: {@code INVALID_OUTPUT}, and an answer gets a bounded repair. */
    public static Verdict invalid(String reason) {
        return new Verdict(Kind.INVALID, reason);
    }

    /** The evidence is missing, so asking again would only invite invention: {@code INSUFFICIENT_CONTEXT}. */
    public static Verdict insufficientContext(String reason) {
        return new Verdict(Kind.INSUFFICIENT_CONTEXT, reason);
    }

    /** It must not be produced at all: {@code INVALID_OUTPUT}, and it is not asked for again. */
    public static Verdict unsafe(String reason) {
        return new Verdict(Kind.UNSAFE, reason);
    }

    /** The class that an outcome carries for this verdict; empty if it is valid. */
    public Optional<FailureClass> failureClass() {
        return switch (kind) {
            case VALID -> Optional.empty();
            case INVALID, UNSAFE -> Optional.of(FailureClass.INVALID_OUTPUT);
            case INSUFFICIENT_CONTEXT -> Optional.of(FailureClass.INSUFFICIENT_CONTEXT);
        };
    }

    /** Leaves out the reason, which may quote a result, so that a verdict is safe to log. */
    @Override
    public String toString() {
        return "Verdict[" + kind + "]";
    }
}
