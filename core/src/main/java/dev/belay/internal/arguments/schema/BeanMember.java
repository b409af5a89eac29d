package dev.belay.internal.arguments.schema;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.deser.CreatorProperty;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import dev.belay.annotations.Sensitive;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.json.Members;
import dev.belay.internal.arguments.json.Secrets;
import dev.belay.internal.arguments.shape.NullMeaning;
import dev.belay.internal.arguments.shape.Property;
import dev.belay.internal.arguments.shape.Shape;
import dev.belay.internal.arguments.validation.UncheckedConstraints;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Java members behind one property that Jackson can set. */
final class BeanMember {
    private final Class<?> owner;
    private final SettableBeanProperty bound;
    private final Optional<BeanPropertyDefinition> definition;
    private final String javaName;
    private final Optional<Field> field;

    BeanMember(BeanDescription bean, SettableBeanProperty bound) {
        this.owner = bean.getBeanClass();
        this.bound = bound;
        this.definition = bean.findProperties().stream()
                .filter(each -> each.getName().equals(bound.getName()))
                .findAny();
        this.javaName = definition.map(BeanPropertyDefinition::getInternalName).orElse(bound.getName());
        this.field = Members.fields(owner).stream()
                .filter(each -> each.getName().equals(javaName))
                .findFirst();
    }

    /** The field that holds the whole value, if there is one and it can be read. */
    Optional<Field> holder() {
        return field.filter(
                        each -> each.getType().isAssignableFrom(bound.getType().getRawClass()))
                .filter(each -> Members.getter(each) != null);
    }

    /** Whether any library's {@code Nullable} is on the type of its field or getter. */
    boolean hasNullableType() {
        return !bound.getType().isPrimitive()
                && Stream.concat(
                                field.map(Field::getAnnotatedType).stream(),
                                getterMethod()
                                        .map(getter -> getter.getAnnotated().getAnnotatedReturnType())
                                        .stream())
                        .flatMap(type -> Stream.of(type.getAnnotations()))
                        .anyMatch(annotation ->
                                annotation.annotationType().getSimpleName().equals("Nullable"));
    }

    /** Whether it is part of the object's state, and is meant to be sent. A builder may also have methods that are not. */
    boolean isInput() {
        return field.isPresent() && !bound.isIgnorable() && definition.isPresent();
    }

    Property toProperty(Shape shape, boolean required) {
        refuseUncheckedConstraints();
        boolean sensitive = bound.getAnnotation(Sensitive.class) != null
                || field.filter(Secrets::isMarked).isPresent()
                || definition.filter(each -> Secrets.isSensitive(owner, each)).isPresent();
        // A field comes before a getter, which may show only part of the value.
        Members.Getter getter = holder().map(Members::getter)
                .or(() -> getterMethod().map(Members::getter))
                .orElse(null);
        return new Property(bound.getName(), javaName, shape, required, sensitive, getter);
    }

    private Optional<AnnotatedMethod> getterMethod() {
        return definition.map(BeanPropertyDefinition::getGetter);
    }

    /** The schema would offer a constraint on a setter's or a creator's parameter, but a validator reads only the object. */
    private void refuseUncheckedConstraints() {
        AnnotatedMember member = bound.getMember();
        if (member == null || !(member.getMember() instanceof Executable mutator) || mutator.getParameterCount() == 0) {
            return;
        }
        int position = member instanceof AnnotatedParameter parameter ? parameter.getIndex() : 0;
        Parameter sent = mutator.getParameters()[position];
        List<Class<?>> checked = Stream.concat(
                        field.stream().flatMap(each -> constraints(each, each.getAnnotatedType())),
                        getterMethod().map(AnnotatedMethod::getAnnotated).stream()
                                .flatMap(each -> constraints(each, each.getAnnotatedReturnType())))
                .toList();
        for (Class<?> type : constraints(sent, sent.getAnnotatedType()).toList()) {
            if (!checked.contains(type)) {
                throw new IllegalArgumentException("@" + type.getSimpleName() + " on a parameter of " + owner.getName()
                        + " would never be checked; put it on the field " + javaName);
            }
        }
    }

    private static Stream<Class<?>> constraints(AnnotatedElement declaration, AnnotatedType type) {
        return Stream.concat(
                        Stream.of(declaration.getAnnotations()).filter(UncheckedConstraints::isConstraint),
                        UncheckedConstraints.constraintsWithin(type))
                .map(Annotation::annotationType);
    }

    /** What null means for an optional property. Annotations and the setter affect that, so it is tried on a new object. */
    NullMeaning tryNull(Property property, ValueInstantiator creator, DeserializationContext context) {
        if (bound instanceof CreatorProperty
                || bound.getType().isPrimitive()
                || bound.getType().isReferenceType()) {
            return NullMeaning.ABSENT;
        }
        if (!creator.canCreateUsingDefault()) {
            return NullMeaning.NOTICED;
        }
        try (JsonParser nothing = Json.NODES.nullNode().traverse()) {
            nothing.nextToken();
            Object bean = creator.createUsingDefault(context);
            Object initial = valueIn(bean, property);
            List<@Nullable Object> before = stateOf(bean);
            Object after = bound.deserializeSetAndReturn(nothing, context, bean);
            if (initial != null && valueIn(after, property) == null) {
                return NullMeaning.CLEARS_DEFAULT;
            }
            return before.equals(stateOf(after)) ? NullMeaning.ABSENT : NullMeaning.NOTICED;
        } catch (Exception refusesNull) {
            return NullMeaning.ABSENT;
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
            Members.Getter getter = Members.getter(field);
            Object value = getter == null ? null : getter.get(bean);
            state.add(value);
            state.add(Objects.hashCode(value));
        }
        return state;
    }
}
