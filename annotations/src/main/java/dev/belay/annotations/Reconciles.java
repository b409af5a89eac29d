package dev.belay.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method that asks the service what became of an attempt whose reply was lost. It returns a
 * {@code Reconciliation} of the tool's result type, and may take the {@code Attempt} and any of the tool's parameters,
 * by name. It must change nothing.
 *
 * <p>The result type of a primitive is its box, and that of {@code void} is {@code Void}. The method may also return a
 * {@code CompletableFuture} of the {@code Reconciliation}. If it throws, Belay knows no more than before.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Reconciles {
    /** The name of a side effect in the same class. */
    String value();

    /**
     * The longest that a request can take to land at the service and show in this look-up, such as {@code "2m"}. Once that
     * long has passed since the last attempt could send, {@code notSeenYet()} counts as {@code neverApplied()}.
     *
     * <p>The time is measured to the start of the look-up. A call whose deadline allows it waits that long, and then
     * tries again. Otherwise recovery finds out, and defers the operation until it is asked for again. It does not go
     * to review before then.
     *
     * <p>Be generous: a request that lands later than this can be applied twice.
     */
    String finalAfter() default "";
}
