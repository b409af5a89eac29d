package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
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
public final class Members {
    private static final Pattern GETTER = Pattern.compile("^get(\\p{Lu})");

    @FunctionalInterface
    public interface Getter {
        @Nullable
        Object get(Object owner) throws ReflectiveOperationException;
    }

    private Members() {}

    /** The instance fields of a class, inherited ones included. */
    public static List<Field> fields(Class<?> type) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(each -> Stream.of(each.getDeclaredFields()))
                .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                .toList();
    }

    /** The name of the field that a getter stands for. Any other name stays as it is. */
    public static String propertyName(String member) {
        return GETTER.matcher(member).replaceFirst(start -> start.group(1).toLowerCase(Locale.ROOT));
    }

    /** Reads a field, or a record's component where its module keeps the field closed. */
    public static @Nullable Getter getter(Field field) {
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

    public static @Nullable Getter getter(@Nullable AnnotatedMember member) {
        if (member == null) {
            return null;
        }
        return member.getMember() instanceof Method method ? getter(method) : getter((Field) member.getMember());
    }

    private static @Nullable Getter getter(Method method) {
        return method.trySetAccessible() ? method::invoke : null;
    }
}
