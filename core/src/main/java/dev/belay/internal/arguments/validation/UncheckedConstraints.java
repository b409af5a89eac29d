package dev.belay.internal.arguments.validation;

import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.belay.internal.ToolMethods;
import dev.belay.internal.arguments.json.Members;
import jakarta.validation.Constraint;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedArrayType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.AnnotatedWildcardType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a constraint on a type, as in {@code List<@Positive Integer>}, that the validator would never see: one that
 * Kotlin's compiler left out of the class file, or one in a place where the validator does not look.
 */
public final class UncheckedConstraints {
    private static final String IN_WILDCARD =
            "it is inside a wildcard's bound; remove the wildcard, in Kotlin with @JvmSuppressWildcards";
    private static final String IN_ARRAY =
            "it is on an array's elements; use a List, or for the array itself write String @Size [] in Java";
    private static final String ON_TYPE = "it is on the type alone; put it before the declaration, in Kotlin as in"
            + " (@Positive count: Int) or (@field:Positive val count: Int)";

    /** The declared type of a parameter, a field or a method's result. A field and its getter have one name. */
    private record Value(String name, AnnotatedElement declaration, AnnotatedType type) {
        boolean declares(Annotation annotation) {
            return List.of(declaration.getAnnotations()).contains(annotation);
        }
    }

    /** An annotation within a value's type, and why the validator would miss it, if it would. */
    private record Use(Annotation annotation, @Nullable String missed) {}

    private final boolean needsValid;
    private final Set<Class<?>> seen = new HashSet<>();

    /** The objects inside arguments are validated with or without {@code @Valid}. Those inside a result need it. */
    private UncheckedConstraints(boolean needsValid) {
        this.needsValid = needsValid;
    }

    /** Checks one declaration of a tool's method, and the classes in its result that {@code @Valid} leads to. */
    static void refuseUnchecked(Method method) {
        Class<?> owner = method.getDeclaringClass();
        String place = owner.getName() + "." + method.getName();
        List<Value> parameters = Stream.of(method.getParameters())
                .map(parameter -> new Value(parameter.getName(), parameter, parameter.getAnnotatedType()))
                .toList();
        new UncheckedConstraints(false).check(place, parameters, owner, kotlin -> kotlin.onParameters(method));
        List<Value> result = List.of(new Value(method.getName(), method, method.getAnnotatedReturnType()));
        new UncheckedConstraints(true).check(place, result, owner, kotlin -> kotlin.onResult(method));
    }

    /** Checks a class that is part of the arguments. */
    static void refuseUnchecked(Class<?> bean) {
        new UncheckedConstraints(false).checkProperties(bean);
    }

    private void checkProperties(Class<?> bean) {
        for (Class<?> owner : ToolMethods.hierarchy(bean)) {
            if (seen.add(owner)) {
                Stream<Value> fields = Stream.of(owner.getDeclaredFields())
                        .map(field -> new Value(field.getName(), field, field.getAnnotatedType()));
                Stream<Value> getters = Stream.of(owner.getDeclaredMethods())
                        .filter(method -> method.getParameterCount() == 0 && !Modifier.isStatic(method.getModifiers()))
                        .map(method -> new Value(
                                Members.propertyName(method.getName()), method, method.getAnnotatedReturnType()));
                check(owner.getName(), Stream.concat(fields, getters).toList(), owner, KotlinMetadata::onProperties);
            }
        }
    }

    private void check(
            String place, List<Value> values, Class<?> owner, Function<KotlinMetadata, Stream<Class<?>>> inKotlin) {
        Set<Class<?>> compiled = new HashSet<>();
        for (Value value : values) {
            List<Use> uses = uses(value).toList();
            for (Use use : uses) {
                compiled.add(use.annotation().annotationType());
                if (use.missed() != null && !isCheckedElsewhere(use, value, values)) {
                    refuse(use.annotation().annotationType(), place, use.missed());
                }
            }
            if (needsValid
                    && (value.declaration().isAnnotationPresent(Valid.class)
                            || uses.stream().anyMatch(use -> use.annotation() instanceof Valid))) {
                classesIn(value.type()).forEach(this::checkProperties);
            }
        }
        KotlinMetadata.of(owner).stream()
                .flatMap(inKotlin)
                .filter(annotation -> compiled.stream().noneMatch(each -> isOrRepeats(each, annotation)))
                .forEach(annotation -> refuse(
                        annotation,
                        place,
                        "Kotlin left it out of the class file; compile with -Xemit-jvm-type-annotations"));
    }

    /** Kotlin gives the field of a {@code var} wildcards that its getter lacks. */
    private static boolean isCheckedElsewhere(Use missed, Value value, List<Value> values) {
        return values.stream()
                .filter(other -> other.name().equals(value.name()) && !other.equals(value))
                .anyMatch(other -> other.declares(missed.annotation())
                        || uses(other).anyMatch(new Use(missed.annotation(), null)::equals));
    }

    public static boolean isConstraint(Annotation annotation) {
        return annotation.annotationType().isAnnotationPresent(Constraint.class);
    }

    /** The annotations within a type that have to be checked. */
    public static Stream<Annotation> constraintsWithin(AnnotatedType type) {
        return uses(type, null, null).map(Use::annotation).filter(each -> needsCheck(each.annotationType()));
    }

    private void refuse(Class<?> annotation, String place, String reason) {
        if (annotation == Valid.class ? needsValid : needsCheck(annotation)) {
            throw new IllegalArgumentException("@" + annotation.getSimpleName() + " within a type in " + place
                    + " would never be checked, because " + reason);
        }
    }

    private static boolean needsCheck(Class<?> annotation) {
        // Binding refuses a null that is not marked as allowed, so that constraint holds wherever it stands.
        return annotation != NotNull.class && isOrRepeatsConstraint(annotation);
    }

    static boolean isOrRepeatsConstraint(Class<?> annotation) {
        return annotation.isAnnotationPresent(Constraint.class)
                || repeatedBy(annotation).anyMatch(each -> each.isAnnotationPresent(Constraint.class));
    }

    private static boolean isOrRepeats(Class<?> annotation, Class<?> other) {
        return annotation == other || repeatedBy(annotation).anyMatch(other::equals);
    }

    /** The compiler puts an annotation that is used twice into a container, such as {@code Size.List}. */
    private static Stream<Class<?>> repeatedBy(Class<?> container) {
        return Stream.of(container.getDeclaredMethods())
                .filter(attribute -> attribute.getName().equals("value"))
                .flatMap(
                        attribute -> Stream.ofNullable(attribute.getReturnType().getComponentType()));
    }

    private static Stream<Use> uses(Value value) {
        // Java copies a declaration's annotation to its type, or to the elements if that is an array.
        return uses(value.type(), ON_TYPE, null)
                .filter(use ->
                        use.missed() == null || use.missed().equals(IN_WILDCARD) || !value.declares(use.annotation()));
    }

    private static Stream<Use> uses(AnnotatedType type, @Nullable String missedHere, @Nullable String missedWithin) {
        String missed = type instanceof AnnotatedWildcardType
                ? IN_WILDCARD
                : type instanceof AnnotatedArrayType ? IN_ARRAY : missedWithin;
        return Stream.concat(
                Stream.of(type.getAnnotations()).map(annotation -> new Use(annotation, missedHere)),
                parts(type).flatMap(part -> uses(part, missed, missed)));
    }

    static Stream<Class<?>> classesIn(AnnotatedType type) {
        return Stream.concat(
                Stream.of(TypeFactory.rawClass(type.getType())), parts(type).flatMap(UncheckedConstraints::classesIn));
    }

    static Stream<AnnotatedType> parts(AnnotatedType type) {
        if (type instanceof AnnotatedParameterizedType generic) {
            return Stream.of(generic.getAnnotatedActualTypeArguments());
        } else if (type instanceof AnnotatedWildcardType wildcard) {
            return Stream.of(wildcard.getAnnotatedUpperBounds());
        }
        return type instanceof AnnotatedArrayType array
                ? Stream.of(array.getAnnotatedGenericComponentType())
                : Stream.empty();
    }
}
