package dev.belay.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the method that reverses a side effect. It declares its own effect, and may take the {@code Attempt}, any of the
 * original's parameters by name, and the original's result. If it is also a {@code @Tool}, the model may call it.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Undoes {
    /** The name of a side effect in the same class. */
    String value();
}
