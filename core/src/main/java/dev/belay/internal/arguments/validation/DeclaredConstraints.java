package dev.belay.internal.arguments.validation;

import dev.belay.internal.ToolMethods;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.stream.Stream;

/** Tells whether a validator could find anything in a class, without starting one. */
final class DeclaredConstraints {
    private static final ClassValue<Boolean> ANY = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return ToolMethods.hierarchy(type).stream().anyMatch(DeclaredConstraints::anyDeclaredBy);
        }
    };

    private DeclaredConstraints() {}

    /** Looks at a class, its supertypes and their members, but not into the classes of those members. */
    static boolean anyIn(Class<?> type) {
        return ANY.get(type);
    }

    private static boolean anyDeclaredBy(Class<?> type) {
        return anyOn(type)
                || Stream.of(type.getDeclaredFields())
                        .anyMatch(field -> anyOn(field) || anyWithin(field.getAnnotatedType()))
                || Stream.of(type.getDeclaredMethods()).anyMatch(DeclaredConstraints::anyInSignature)
                || Stream.of(type.getDeclaredConstructors()).anyMatch(DeclaredConstraints::anyInSignature);
    }

    private static boolean anyInSignature(Executable executable) {
        return anyOn(executable)
                || Stream.of(executable.getParameterAnnotations()).anyMatch(DeclaredConstraints::anyOf)
                || Stream.of(executable.getAnnotatedParameterTypes()).anyMatch(DeclaredConstraints::anyWithin)
                || anyWithin(executable.getAnnotatedReturnType());
    }

    private static boolean anyWithin(AnnotatedType type) {
        return anyOn(type) || UncheckedConstraints.parts(type).anyMatch(DeclaredConstraints::anyWithin);
    }

    private static boolean anyOn(AnnotatedElement element) {
        return anyOf(element.getDeclaredAnnotations());
    }

    /** Besides constraints, such annotations as {@code @Valid} and {@code @GroupSequence} count. */
    private static boolean anyOf(Annotation[] annotations) {
        return Arrays.stream(annotations)
                .map(Annotation::annotationType)
                .anyMatch(type -> type.getName().startsWith("jakarta.validation.")
                        || type.getName().startsWith("org.hibernate.validator.")
                        || UncheckedConstraints.isOrRepeatsConstraint(type));
    }
}
