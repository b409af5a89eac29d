package dev.belay.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the one method that reverses a side effect. It declares its own effect, may have a reconciler, and cannot
 * itself be undone. Its parameters are filled in as follows.
 *
 * <ul>
 *   <li>One with the name of an argument of the original gets that argument. It must have the same type, and takes over
 *       whether it is optional and its default. It may not be or hold a {@link Sensitive} value, because that has been
 *       erased.
 *   <li>One with another name, the original's result type, and no {@code @P} or {@code @ToolParam} gets the original's
 *       result.
 *   <li>An {@code Attempt}, or the {@code Connection} of a transactional undo, is the undo's own. A
 *       {@code @ToolMemoryId} is refused.
 *   <li>Any other must be optional. It gets what the model sends, if the model calls the undo.
 * </ul>
 *
 * <p>Without {@code @Tool}, the undo is named as its method, and neither a model nor {@code Task.call} can call it.
 * With {@code @Tool}, it must take all the original's {@link OperationKey}s or all its {@link Subject}s, so that a call
 * says which operation it means. An undo that marks no subject has those of the original's subjects that it takes.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Undoes {
    /** The name of a side effect in the same class. */
    String value();
}
