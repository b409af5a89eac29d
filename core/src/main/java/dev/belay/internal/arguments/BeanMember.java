package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import dev.belay.annotations.Sensitive;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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
        Property.Getter getter = holder().map(Members::getter)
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
                        Stream.of(declaration.getAnnotations()).filter(Constraints::isConstraint),
                        TypeConstraints.constraintsWithin(type))
                .map(Annotation::annotationType);
    }
}
