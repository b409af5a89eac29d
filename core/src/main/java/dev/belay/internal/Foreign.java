package dev.belay.internal;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An object from a library that core does not depend on, read through its public methods. A method that this version
 * of the library lacks gives an absent value.
 */
public record Foreign(@Nullable Object value) {
    private static final Foreign ABSENT = new Foreign(null);

    private record Wanted(Class<?> type, String name, int arity, boolean takesAClass) {}

    /** Looking a method up takes far longer than calling it, and some are called for every request to a model. */
    private static final LoadingCache<Wanted, Optional<MethodHandle>> METHODS =
            Caffeine.newBuilder().maximumSize(256).executor(Runnable::run).build(Foreign::find);

    /** Whether the value is an instance of the named class. */
    public boolean is(String className) {
        for (Class<?> type = value == null ? null : value.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals(className)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the value's class implements the named interface. */
    public boolean hasInterface(String name) {
        return value != null
                && withSupertypes(value.getClass())
                        .anyMatch(type -> type.getName().equals(name));
    }

    /** Of overloads with as many parameters, this calls the one that takes a {@code Class}, if that is the argument. */
    public Foreign call(String name, Object... arguments) {
        Object target = value;
        if (target == null) {
            return ABSENT;
        }
        boolean takesAClass = arguments.length == 1 && arguments[0] instanceof Class;
        Optional<MethodHandle> method = METHODS.get(new Wanted(target.getClass(), name, arguments.length, takesAClass));
        try {
            return method.isEmpty() ? ABSENT : new Foreign((Object) method.get().invokeExact(target, arguments));
        } catch (Throwable unreadable) {
            return ABSENT;
        }
    }

    /** Calls one method without arguments after another, as in {@code "getStatusCode.value"}. */
    public Foreign path(String methods) {
        Foreign reached = this;
        for (String method : methods.split("\\.", -1)) {
            reached = reached.call(method);
        }
        return reached;
    }

    public <T> Optional<T> as(Class<T> type) {
        return Optional.ofNullable(value).filter(type::isInstance).map(type::cast);
    }

    /** The value as text; empty if it is absent. */
    public String text() {
        return value == null ? "" : value.toString();
    }

    /** The object's own class is often private, and then the method can be reached only through a supertype. */
    private static Optional<MethodHandle> find(Wanted wanted) {
        return withSupertypes(wanted.type())
                .flatMap(type -> Arrays.stream(type.getMethods())
                        .filter(found ->
                                found.getName().equals(wanted.name()) && found.getParameterCount() == wanted.arity())
                        .filter(found ->
                                !wanted.takesAClass() || found.getParameterTypes()[0].isAssignableFrom(Class.class))
                        .flatMap(found -> reach(type, found)))
                .findFirst()
                .map(method -> method.asType(method.type().generic()).asSpreader(Object[].class, wanted.arity()));
    }

    /** Unlike {@code Method.invoke}, this also reaches what a public class inherits from a private one, as Stripe's do. */
    private static Stream<MethodHandle> reach(Class<?> type, Method method) {
        try {
            MethodType signature = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
            return Stream.of(MethodHandles.publicLookup().findVirtual(type, method.getName(), signature));
        } catch (ReflectiveOperationException notPublic) {
            return Stream.empty();
        }
    }

    private static Stream<Class<?>> withSupertypes(Class<?> type) {
        Stream<Class<?>> parents =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()));
        return Stream.concat(Stream.of(type), parents.flatMap(Foreign::withSupertypes));
    }
}
