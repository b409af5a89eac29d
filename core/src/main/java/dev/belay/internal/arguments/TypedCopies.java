package dev.belay.internal.arguments;

import dev.belay.internal.arguments.shape.ChoiceShape;
import dev.belay.internal.arguments.shape.ListShape;
import dev.belay.internal.arguments.shape.NumberShape;
import dev.belay.internal.arguments.shape.ObjectShape;
import dev.belay.internal.arguments.shape.Problems;
import dev.belay.internal.arguments.shape.Property;
import dev.belay.internal.arguments.shape.Shape;
import dev.belay.internal.arguments.shape.TextShape;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A typed call's tool gets copies of the caller's values. This refuses the call if copying changed one of them. */
final class TypedCopies {
    private TypedCopies() {}

    static void requireUnchanged(List<Parameters.Slot> slots, @Nullable Object[] originals, Arguments bound)
            throws InvalidValue, ReflectiveOperationException {
        Problems problems = new Problems();
        for (int i = 0; i < slots.size(); i++) {
            Parameters.Slot slot = slots.get(i);
            Shape shape = slot.property().shape();
            Object copy = bound.values()[slot.index()];
            if (!shape.parts().isEmpty()
                    && !haveEqualParts(shape, originals[i], copy)
                    && !Canonical.agree(shape, Shape.describeNullable(shape, copy), slot.in(bound.clean()))) {
                problems.add(slot.cursor().place(), "changes when it is written as JSON and read back");
            }
        }
        InvalidValue.throwIfAny(problems);
    }

    /**
     * Settles the usual case, objects and lists of scalars, without writing the copy as JSON. It does not use the
     * application's {@code equals}, which may compare only an id.
     */
    private static boolean haveEqualParts(Shape shape, @Nullable Object one, @Nullable Object other)
            throws ReflectiveOperationException {
        if (one == null || other == null) {
            return one == null && other == null;
        }
        if (shape instanceof ObjectShape object) {
            for (Property property : object.properties()) {
                if (!haveEqualParts(property.shape(), property.get(one), property.get(other))) {
                    return false;
                }
            }
            return true;
        }
        if (shape instanceof ListShape list && one instanceof List<?> ones && other instanceof List<?> others) {
            Iterator<?> rest = others.iterator();
            for (Object each : ones) {
                if (!rest.hasNext() || !haveEqualParts(list.element(), each, rest.next())) {
                    return false;
                }
            }
            return !rest.hasNext();
        }
        return (shape instanceof TextShape || shape instanceof NumberShape || shape instanceof ChoiceShape)
                && one.equals(other);
    }
}
