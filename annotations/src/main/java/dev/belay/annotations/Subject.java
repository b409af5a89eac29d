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
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.PARAMETER, ElementType.RECORD_COMPONENT, ElementType.FIELD})
public @interface Subject {}
