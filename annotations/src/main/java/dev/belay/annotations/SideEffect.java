package dev.belay.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The tool changes something. Each call is recorded before it runs, and is attempted only once unless a retry is
 * proven safe.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface SideEffect {
    /** Whether a person or an {@code Approver} must agree before the tool runs. */
    boolean approval() default false;

    /**
     * Promises that the method sends one request, with the client's own retries off. Only then does a refusal such as
     * a 400 or a 429 show that nothing happened; otherwise an earlier request of the same call may have gone through.
     */
    boolean singleChange() default false;

    /** Marks a way to get help, such as paging someone. It still runs after a task's other side effects are stopped. */
    boolean fallback() default false;

    /**
     * The service that the tool calls. Tools that name the same one share its breaker and limits, and a doubt about one
     * of them blocks the others.
     */
    String dependency() default "";

    /** What the caller must be allowed to do. A tool with scopes needs an {@code Authorizer}. */
    String[] scopes() default {};

    /** Who answers for a stuck operation, such as a team. Empty means the application's default owner. */
    String owner() default "";

    /** The name that the tool had in an earlier release. It then continues that tool's operations and keys. */
    String formerly() default "";

    /**
     * Exceptions that the method throws before it has changed anything. Each, with its subclasses, acts as
     * {@code ToolFailure.rejected}: the call is not applied, and the model sees the message. Name {@code ErrorResult}
     * to say the same of a result that opens with {@code Error:}.
     *
     * <p>A type that can follow a change may not be named: one as broad as {@code RuntimeException}, an
     * {@code IOException}, an {@code Error}, the JDK's timeout, interrupt and cancellation exceptions, or a wrapper
     * such as {@code CompletionException}. An exception of a named type is still left to the built-in rules in these
     * cases:
     *
     * <ul>
     *   <li>It, a cause or a suppressed exception is a 5xx, a timeout, an interrupt or an I/O error.
     *   <li>Its text or a cause's mentions one, as with "timed out", "connection reset", "ECONNRESET", "Bad Gateway" or
     *       "status 503". The words are matched in English, and a timeout also in German, French and Spanish, in the
     *       first and last 16,000 characters. Text that only quotes such words counts too. {@code ToolFailure.rejected}
     *       is believed whatever it says.
     *   <li>It holds a service's response, and the attempt sent more than one request.
     * </ul>
     *
     * <p>A throttle or a lost race for a lock is still retried. If the type is an HTTP client's own, the model gets the
     * service's explanation or the status instead of the message, which may quote the URL.
     */
    Class<? extends Throwable>[] rejectOn() default {};

    /**
     * Whether equal calls are separate actions, as adding to a cart is. A call is still taken for an earlier operation
     * if that one is open, or succeeded without this task being told. So a task that is run again finds each of its
     * calls once.
     *
     * <p>Two equal calls in one reply of the model that need approval are two requests. A repeatable tool may not have
     * an {@link OperationKey}, or be naturally idempotent.
     */
    boolean repeatable() default false;

    /**
     * The action in the user's words, with parameters in braces: {@code "Refund {amount} for order {orderId}"}. A dotted
     * path such as {@code {order.id}} names a part of one. By default it is the tool's name as words, with its {@link Subject}s.
     *
     * <p>A placeholder may use the Java name or the one that the model sends. Where the two clash, the model's wins.
     * Braces have no other use in a label. A value is shown as one short line of text, and is masked if it is
     * {@link Sensitive}.
     */
    String label() default "";

    /** Whether the user who asked must agree before the tool runs. With {@link #approval} too, the user is asked first. */
    boolean confirm() default false;

    /**
     * Promises that all the method's changes are in the application's database. Belay runs it in a transaction that also records
     * the operation there, so an exception is a rollback, and a crash is settled with no person.
     */
    boolean transactional() default false;
}
