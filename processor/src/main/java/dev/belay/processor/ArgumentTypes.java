package dev.belay.processor;

import com.palantir.javapoet.TypeName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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

    /** Whether a value with this annotation lies anywhere inside the type. */
    boolean holds(TypeMirror type, String annotation) throws Unbindable {
        return holds(type, annotation, new HashSet<>());
    }

    private boolean holds(TypeMirror type, String annotation, Set<TypeName> seen) throws Unbindable {
        if (!seen.add(TypeName.get(content(type)))) {
            return false;
        }
        if (wraps(type, annotation)) {
            return true;
        }
        List<TypeMirror> inner = new ArrayList<>();
        mapValues(type).ifPresent(inner::add);
        delegate(type).ifPresent(inner::add);
        for (Property property : properties(type)) {
            if (property.annotations().has(annotation)) {
                return true;
            }
            inner.add(property.type());
        }
        for (TypeMirror each : inner) {
            if (holds(each, annotation, seen)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the type is sent as the one value that it wraps, and that value has this annotation. */
    boolean wraps(TypeMirror type, String annotation) throws Unbindable {
        return delegate(type).isPresent() && bean(type).orElseThrow().hasMemberWith(annotation);
    }
}
