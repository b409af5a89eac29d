package dev.belay.internal.arguments;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.deser.CreatorProperty;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What an explicit null means for one property. */
enum NullMeaning {
    /** The tool cannot tell it from an absent property, so it is dropped. */
    ABSENT,
    /** It is an ordinary value, of a property that is never absent: a required one, or a parameter with a default. */
    VALUE,
    /** It replaces the value that a bean starts with. */
    CLEARS_DEFAULT,
    /** A setter or a builder takes note of it, though the property may read the same. */
    NOTICED;

    /** Whether an object may have the property as null or not at all, with two meanings. */
    boolean differsFromAbsent() {
        return this == CLEARS_DEFAULT || this == NOTICED;
    }

    static NullMeaning ofParameter(Property parameter, Class<?> type, Schema arguments) {
        boolean neverAbsent =
                parameter.required() || arguments.defaultOf(parameter.name()).isPresent();
        return neverAbsent && arguments.property(parameter.name()).admitsNull(type, parameter.shape()) ? VALUE : ABSENT;
    }

    /** Jackson, the annotations and the setter all have a say, so this gives a new object a null and looks at the result. */
    static NullMeaning ofProperty(
            Property property,
            Schema owner,
            SettableBeanProperty bound,
            ValueInstantiator creator,
            DeserializationContext context) {
        Class<?> type = bound.getType().getRawClass();
        if (property.required()) {
            return owner.property(property.name()).admitsNull(type, property.shape()) ? VALUE : ABSENT;
        }
        if (bound instanceof CreatorProperty
                || type.isPrimitive()
                || bound.getType().isReferenceType()) {
            return ABSENT;
        }
        if (!creator.canCreateUsingDefault()) {
            return NOTICED;
        }
        try (JsonParser nothing = Json.NODES.nullNode().traverse()) {
            nothing.nextToken();
            Object bean = creator.createUsingDefault(context);
            Object initial = valueIn(bean, property);
            List<@Nullable Object> before = stateOf(bean);
            Object after = bound.deserializeSetAndReturn(nothing, context, bean);
            if (initial != null && valueIn(after, property) == null) {
                return CLEARS_DEFAULT;
            }
            return before.equals(stateOf(after)) ? ABSENT : NOTICED;
        } catch (Exception refusesNull) {
            return ABSENT;
        }
    }

    private static @Nullable Object valueIn(Object bean, Property property) {
        try {
            return property.get(bean);
        } catch (ReflectiveOperationException | IllegalArgumentException builderOrHidden) {
            return null;
        }
    }

    /** The hash codes show a change inside a field's value, such as a set of the names that were sent. */
    private static List<@Nullable Object> stateOf(Object bean) throws ReflectiveOperationException {
        List<@Nullable Object> state = new ArrayList<>();
        for (Field field : Members.fields(bean.getClass())) {
            Property.Getter getter = Members.getter(field);
            Object value = getter == null ? null : getter.get(bean);
            state.add(value);
            state.add(Objects.hashCode(value));
        }
        return state;
    }
}
