package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.util.ClassUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds the classes that Jackson would write for a declared type, as far as declarations show them. */
public final class WrittenTypes {
    /** A type can expand for ever, as {@code A<T>} holding {@code A<List<T>>} does. */
    private static final int MOST_TYPES = 1_000;

    private WrittenTypes() {}

    public static List<Class<?>> of(JavaType declared, SerializationConfig config) {
        List<JavaType> found = new ArrayList<>(List.of(declared));
        for (int i = 0; i < found.size() && i < MOST_TYPES; i++) {
            try {
                parts(found.get(i), config)
                        .filter(part -> !found.contains(part))
                        .forEach(found::add);
            } catch (IllegalArgumentException | LinkageError unwritable) {
                // Jackson cannot make sense of this class, and says so if a value of it is ever written.
            }
        }
        return found.stream().<Class<?>>map(JavaType::getRawClass).distinct().toList();
    }

    private static Stream<JavaType> parts(JavaType type, SerializationConfig config) {
        Class<?> raw = type.getRawClass();
        if (type.hasContentType()) {
            return Stream.concat(Stream.ofNullable(type.getKeyType()), Stream.of(type.getContentType()));
        } else if (ClassUtil.isJDKClass(raw)) {
            return raw == Class.class ? Stream.empty() : type.getBindings().getTypeParameters().stream();
        } else if (Jackson3Trees.isTree(raw) || type.isThrowable()) {
            return Stream.empty();
        }
        BeanDescription bean = config.introspect(type);
        AnnotationIntrospector annotations = config.getAnnotationIntrospector();
        Stream<JavaType> subtypes = Stream.ofNullable(annotations.findSubtypes(bean.getClassInfo()))
                .flatMap(List::stream)
                .map(subtype -> config.constructType(subtype.getType()));
        if (isWrittenByCode(bean.getClassInfo())) {
            return subtypes;
        }
        Stream<Annotated> members = bean.findJsonValueAccessor() != null
                ? Stream.of(bean.findJsonValueAccessor())
                : Stream.concat(Stream.ofNullable(bean.findAnyGetter()), shown(bean, config));
        return Stream.concat(
                subtypes, members.filter(member -> !isWrittenByCode(member)).map(Annotated::getType));
    }

    private static Stream<Annotated> shown(BeanDescription bean, SerializationConfig config) {
        var ignored = config.getDefaultPropertyIgnorals(bean.getBeanClass(), bean.getClassInfo());
        return bean.findProperties().stream()
                .filter(property -> !Secrets.isSensitive(bean.getBeanClass(), property))
                .filter(property -> ignored == null
                        || !ignored.findIgnoredForSerialization().contains(property.getName()))
                .<Annotated>map(BeanPropertyDefinition::getAccessor)
                .filter(Objects::nonNull);
    }

    /** A serializer or a converter may write something other than the declared type. */
    private static boolean isWrittenByCode(Annotated annotated) {
        return annotated.hasAnnotation(JsonSerialize.class) || Jackson3Annotations.hasSerializer(annotated);
    }
}
