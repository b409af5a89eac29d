package dev.belay.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A side effect that is safe to send again. Implies {@link SideEffect}, which may be added for its options.
 *
 * <p>By default the service de-duplicates by key, so the method must take an {@code Attempt} and send its
 * {@code idempotencyKey()}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Idempotent {
    /** How long the service remembers a key, from the first attempt: {@code "90s"}, {@code "5m"}, {@code "24h"}, {@code "30d"}. */
    String keyTtl() default "5m";

    /**
     * Says that repeating is harmless in itself, as setting a field is. Such a tool needs no key, and runs whenever it
     * is called.
     *
     * <p>It is retried only within its call, because a later attempt could overwrite a value that was set in between.
     * While one of its operations is in doubt, that blocks only other tools, and only in the same task.
     */
    boolean natural() default false;
}
