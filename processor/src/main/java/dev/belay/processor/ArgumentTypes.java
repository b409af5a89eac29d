package dev.belay.processor;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import javax.lang.model.element.ElementKind;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;

/** Follows the dotted paths that subjects and labels use. A path leads through an {@code Optional}, an array or a collection. */
final class ArgumentTypes {
    private final Mirrors mirrors;

    ArgumentTypes(Mirrors mirrors) {
        this.mirrors = mirrors;
    }

    /** The type inside any optionals, arrays and collections. */
    TypeMirror content(TypeMirror type) {
        TypeMirror bound = mirrors.bound(type);
        if (bound instanceof ArrayType array) {
            return content(array.getComponentType());
        }
        boolean iterable =
                mirrors.is(bound, "java.util.Collection") || Mirrors.name(bound).equals("java.lang.Iterable");
        return mirrors.argument(bound, iterable ? "java.lang.Iterable" : "java.util.Optional", 0)
                .map(this::content)
                .orElse(bound);
    }

    /** The type of a map's values, which have no path, since the model chooses their names. */
    Optional<TypeMirror> mapValues(TypeMirror type) {
        return mirrors.argument(content(type), "java.util.Map", 1);
    }

    /** The application's class, if a value of this type is one. */
    Optional<Bean> bean(TypeMirror type) {
        return content(type) instanceof DeclaredType declared
                        && declared.asElement().getKind() != ElementKind.ENUM
                        && !Mirrors.name(declared).startsWith("java.")
                        && mapValues(declared).isEmpty()
                ? Optional.of(new Bean(mirrors, declared))
                : Optional.empty();
    }

    /** The type that the model sends in place of this one, as for a class with {@code @JsonValue}. */
    Optional<TypeMirror> delegate(TypeMirror type) throws Unbindable {
        Optional<Bean> bean = bean(type);
        return bean.isEmpty() || Subtypes.of(bean.get().type, mirrors).isPresent()
                ? Optional.empty()
                : new Creators(bean.get()).delegate();
    }

    /** The properties that a path can go on to, those of every subtype included. */
    List<Property> properties(TypeMirror type) throws Unbindable {
        Optional<Bean> bean = bean(type);
        if (bean.isEmpty() || delegate(type).isPresent()) {
            return List.of();
        }
        Collection<DeclaredType> classes = Subtypes.of(bean.get().type, mirrors)
                .map(subtypes -> subtypes.byName().values())
                .orElse(List.of(bean.get().type));
        List<Property> properties = new ArrayList<>();
        for (DeclaredType each : classes) {
            properties.addAll(new Bean(mirrors, each).properties());
        }
        return properties;
    }
}
