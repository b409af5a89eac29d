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
     */
    String finalAfter() default "";
}
