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
 * classifiers; its dependency's; those for all tools; those found by {@link java.util.ServiceLoader}; {@code rejectOn};
 * {@link #builtIn()}. Within each group, classifiers are asked in the order in which they were added.
 *
 * <p>An application's classifier is believed, even when it passes on an answer of {@link #builtIn()}. So answer
 * {@code NOT_APPLIED} only if the whole attempt changed nothing. A classifier that throws, returns null or cannot be
 * loaded is logged and skipped. It may have existed to overrule {@code rejectOn} or the built-in rules, so their "not
 * applied" then becomes unknown.
 *
 * <p>Some exceptions only wrap another: {@code CompletionException}, {@code ExecutionException},
 * {@code InvocationTargetException}, {@code UndeclaredThrowableException}, {@code UncheckedIOException} and
 * {@code new RuntimeException(cause)}. A classifier is shown the exception as thrown, and then what is inside each such
 * wrapper. {@code rejectOn} and {@link ToolFailure} count inside them too. Any other exception was thrown by code that
 * caught the cause, and may have gone on to change something. Beneath one of those, a {@code ToolFailure} keeps its
 * class but loses its text, and its effect is unknown.
 */
@FunctionalInterface
public interface FailureClassifier {
    /** Returns the meaning of the error, or empty to leave it to the next classifier. */
    Optional<Failure> classify(Throwable error, FailureContext context);

    /**
     * The default rules, for HTTP, model providers, Stripe, AWS, Spring, JDBC, gRPC and I/O. The answer is about one
     * request, and is empty for an exception that no rule recognises. Belay always asks these last, so there is no need
     * to register them.
     *
     * <p>The outermost exception that says something definite decides, among the first 100 causes. A suppressed timeout
     * or broken connection makes the effect unknown.
     *
     * <p>HTTP statuses mean the following. {@code x-should-retry} and {@code Stripe-Should-Retry} change only whether
     * the failure is retryable.
     *
     * <ul>
     *   <li>Not applied, and not retryable: 400, 406, 411, 413 to 417, 422, 428 and 431 are {@code INVALID_INPUT}; 401,
     *       403, 407 and 451 are {@code DENIED}; 402 is {@code QUOTA_EXHAUSTED}; 404 and 410 are {@code NOT_FOUND};
     *       405, 426 and 501 are {@code UNSUPPORTED}; 409 and 412 are {@code CONFLICT}.
     *   <li>Not applied, and retryable: 429 is {@code RATE_LIMITED}; 423 is {@code CONFLICT}; 421, 425, and 413 with
     *       {@code Retry-After} are {@code TRANSIENT}.
     *   <li>Unknown, and retryable: 408, 424 and any other 5xx are {@code TRANSIENT}, even with {@code Retry-After}.
     *   <li>Unknown, and not retryable: 499 is {@code CANCELLED}; any other status, such as 202 or 303, is
     *       {@code UNCLASSIFIED}.
     * </ul>
     *
     * <p>A known error code in the body outranks the status, except that no body clears the doubt of a 202, 303, 408,
     * 424, 499, 500, 502, 504, 520 or 524. A body that cannot be parsed, or has more than 2,097,152 characters, changes
     * nothing. In RFC 9457 problem details, the types {@code quota-exceeded} and {@code abnormal-usage-detected} are
     * {@code RATE_LIMITED}, and {@code temporary-reduced-capacity} is {@code TRANSIENT}, each with the status's effect.
     * If the {@code status} member differs from the response's, the more cautious effect counts.
     *
     * <p>An error about the idempotency key is unknown, because it shows that an earlier request of the same operation
     * arrived. For the same reason, on a tool that sends a key, a 409 is unknown and retryable, and a duplicate row,
     * gRPC's {@code ALREADY_EXISTS} and AWS's {@code ConditionalCheckFailed} are unknown. The first attempt of a
     * {@code singleChange} tool has no earlier request, so there they are plain conflicts.
     *
     * <p>The wait comes from the first usable of these, and is the longest of repeated values. {@code QUOTA_EXHAUSTED}
     * never has one.
     *
     * <ul>
     *   <li>{@code retry-after-ms}, then {@code x-amz-retry-after}.
     *   <li>{@code Retry-After}, in seconds or as a date measured from the response's {@code Date}, and Google's
     *       {@code RetryInfo}.
     *   <li>{@code RateLimit} items with {@code r=0}.
     *   <li>For a throttle, OpenAI's or Anthropic's reset time of an empty bucket, or GitHub's
     *       {@code x-ratelimit-reset}.
     * </ul>
     *
     * <p>Spring's {@code ResponseStatusException} and a {@code WebApplicationException} of your own are read by their
     * status, unless a cause is recognised.
     *
     * <p>With auto-commit on, the JDBC statements before a refused one stay. So these are unknown, whatever their
     * SQLState:
     *
     * <ul>
     *   <li>A failed batch, also beneath {@code JdbcTemplate}, unless a {@code BatchUpdateException} shows that nothing
     *       went through, in this batch or an earlier one of the same {@code batchUpdate}. SQLite's driver never shows
     *       that.
     *   <li>A failure in the script runner of Spring, MyBatis or H2, or in a text with several statements on an
     *       embedded H2.
     *   <li>A failed {@code Statement.executeUpdate(sql)} on SQLite, which runs a whole script, unless
     *       {@code JdbcTemplate} shows that the text was one statement. Use a {@code PreparedStatement} or
     *       {@code execute}, which run only one.
     * </ul>
     *
     * <p>An exception does not show whether its transaction was rolled back. A tool that has rolled back can say so
     * with {@link ToolFailure#of}.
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
