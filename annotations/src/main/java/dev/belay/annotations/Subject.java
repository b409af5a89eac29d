package dev.belay.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks what a side effect acts on, such as an order's id. Calls about different subjects do not block each other, so a
 * doubt about one order does not stop the cancellation of another. On a read it has no effect.
 *
 * <p>A subject's name is the one under which the model sends the value. Two calls are independent if they share a
 * subject's name, and none of their shared subjects match. Values match if they are equal apart from case, accents,
 * spaces and punctuation, or if the words and numbers of one all occur in the other. So {@code A-007}, {@code a7} and
 * {@code order A-007 (retry)} are one order. A blank or absent value matches everything.
 *
 * <p>It may mark a parameter, or a component or field at any depth inside one, through arrays, collections,
 * {@code Optional}s and subtypes. It may not be in a map's values or a type that contains itself, where Belay could
 * miss one, nor inside a {@code @JsonValue} class or under a name with a dot.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.PARAMETER, ElementType.RECORD_COMPONENT, ElementType.FIELD})
public @interface Subject {}
