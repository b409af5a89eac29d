package dev.belay.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks what a side effect acts on, such as an order's id. Calls about different subjects of the same name do not hold each
 * other back: a doubt about one order does not stop the cancellation of another. Values are compared loosely, so
 * {@code A-007} and {@code a7} are the same subject.
 *
 * <p>It may mark a parameter, or a component or field at any depth inside one, also within a collection or an {@code Optional}.
 * The subject's name is the one under which the model sends the value. On a read it has no effect.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.PARAMETER, ElementType.RECORD_COMPONENT, ElementType.FIELD})
public @interface Subject {}
