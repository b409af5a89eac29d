package dev.belay.internal.arguments.shape;

import dev.belay.internal.arguments.json.Members;
import org.jspecify.annotations.Nullable;

/**
 * A tool's parameter, a record's component or a bean's property.
 *
 * @param name what the caller sends it as
 * @param javaName what the validator calls it
 * @param getter reads it from its owner; null if nothing can
 */
public record Property(
        String name,
        String javaName,
        Shape shape,
        boolean required,
        boolean sensitive,
        Members.@Nullable Getter getter) {

    @Nullable
    public Object get(Object owner) throws ReflectiveOperationException {
        if (getter == null) {
            throw new NoSuchFieldException(owner.getClass().getName() + " has no field or getter for " + javaName);
        }
        return getter.get(owner);
    }

    public Place in(Place owner) {
        return owner.property(name, sensitive);
    }
}
