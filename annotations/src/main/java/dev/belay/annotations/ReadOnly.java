package dev.belay.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The tool changes nothing, so it is safe to repeat. Its calls never touch the ledger and are never merged with one
 * another.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface ReadOnly {
    /** The service that the tool calls. Tools that name the same one share its breaker and limits. */
    String dependency() default "";

    /** What the caller must be allowed to do. A tool with scopes needs an {@code Authorizer}. */
    String[] scopes() default {};

    /** Exceptions that are answers, such as "not found", and whose message the model sees. See {@link SideEffect#rejectOn}. */
    Class<? extends Throwable>[] rejectOn() default {};
}
