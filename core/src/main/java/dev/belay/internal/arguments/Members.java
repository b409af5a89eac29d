package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import dev.belay.internal.ToolMethods;
import dev.belay.spi.ToolDefinition;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the state of the application's objects. */
final class Members {
    private static final Pattern GETTER = Pattern.compile("^get(\\p{Lu})");

    private Members() {}

    /** The instance fields of a class, inherited ones included. */
    static List<Field> fields(Class<?> type) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(each -> Stream.of(each.getDeclaredFields()))
                .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                .toList();
    }

    /** A tool's method, wherever it is declared or overridden: an annotation counts on any of them. */
    static Stream<Method> declarations(ToolDefinition tool) {
        return tool.method().stream()
                .flatMap(method ->
                        ToolMethods.declarations(tool.target().orElseThrow().getClass(), method).stream());
    }

    /** The name of the field that a getter stands for. Any other name stays as it is. */
    static String propertyName(String member) {
        return GETTER.matcher(member).replaceFirst(start -> start.group(1).toLowerCase(Locale.ROOT));
    }

    /** Reads a field, or a record's component where its module keeps the field closed. */
    static Property.@Nullable Getter getter(Field field) {
        if (field.trySetAccessible()) {
            return field::get;
        }
        Class<?> owner = field.getDeclaringClass();
        return owner.isRecord()
                ? Stream.of(owner.getRecordComponents())
                        .filter(component -> component.getName().equals(field.getName()))
                        .findAny()
                        .map(component -> getter(component.getAccessor()))
                        .orElse(null)
                : null;
    }

    static Property.@Nullable Getter getter(@Nullable AnnotatedMember member) {
        if (member == null) {
            return null;
        }
        return member.getMember() instanceof Method method ? getter(method) : getter((Field) member.getMember());
    }

    private static Property.@Nullable Getter getter(Method method) {
        return method.trySetAccessible() ? method::invoke : null;
    }
}
