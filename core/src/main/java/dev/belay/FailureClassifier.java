package dev.belay;

import dev.belay.internal.failure.BuiltInClassifier;
import dev.belay.internal.failure.TypeClassifier;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * Says what an exception means. It is called from many threads.
 *
 * <p>The first answer wins, in this order: {@link ToolFailure#rejected} and {@link ToolFailure#of}; the tool's
 * classifiers; its dependency's; those for all tools; those found by {@link java.util.ServiceLoader}; {@code
 * rejectOn}; {@link #builtIn()}. Each is shown the exception as thrown, and then what is inside any wrapper that only carries it, such as
 * {@code CompletionException}.
 *
 * <p>An application's classifier is believed: answer {@code NOT_APPLIED} only if the whole attempt changed nothing. One
 * that throws is logged and skipped, and the built-in rules then cannot show that the attempt was not applied.
 */
@FunctionalInterface
public interface FailureClassifier {
    /** Returns the meaning of the error, or empty to leave it to the next classifier. */
    Optional<Failure> classify(Throwable error, FailureContext context);

    /**
     * The default rules, for HTTP, model providers, Stripe, AWS, Spring, JDBC, gRPC and I/O, through any causes. The answer is
     * about one request, and is empty for an exception that no rule recognises. Belay always asks these last, so there
     * is no need to register them.
     */
    static FailureClassifier builtIn() {
        return BuiltInClassifier.INSTANCE;
    }

    /**
     * Says that an exception of this type, thrown or among the causes, means this failure. The effect becomes unknown
     * if it is the cause of something that leaves the attempt in doubt, such as a timeout.
     */
    static FailureClassifier on(Class<? extends Throwable> type, Failure failure) {
        Optional<Failure> meaning = Optional.of(failure);
        return on(type, error -> meaning);
    }

    /** Like {@link #on(Class, Failure)}, where the meaning depends on what the exception holds. */
    static <E extends Throwable> FailureClassifier on(Class<E> type, Function<? super E, Optional<Failure>> meaning) {
        return new TypeClassifier<>(Objects.requireNonNull(type, "type"), Objects.requireNonNull(meaning, "meaning"));
    }
}
