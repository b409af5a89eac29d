package dev.belay.internal.tool;

import dev.belay.internal.ToolMethods;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolSet;
import dev.belay.spi.Wrapper;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds the generated wrapper of a registered object. */
public final class Wrappers {
    private Wrappers() {}

    /** Whether instances of this class are a {@link ToolSet}, or declare or inherit a {@code @Tool}. */
    public static boolean hasTools(Class<?> type) {
        try {
            return ToolSet.class.isAssignableFrom(type) || ToolMethods.of(type).anyMatch(ToolMethods::isTool);
        } catch (NoClassDefFoundError e) {
            // A library's class may name an optional dependency that is absent, and then lists no methods at all.
            return ToolMethods.hierarchy(type).stream()
                    .anyMatch(each -> wrapperOf(each).isPresent());
        }
    }

    /**
     * The tools of an object, a proxy of one, or a {@link ToolSet}. Their calls go to the object given, so a proxy's
     * advice runs.
     *
     * @throws IllegalArgumentException if it has no tools, or any that no wrapper covers as declared
     */
    public static List<ToolDefinition> definitionsOf(Object tools) {
        if (tools instanceof ToolSet set) {
            return List.copyOf(set.definitions());
        }
        if (tools instanceof Class<?> type) {
            throw new IllegalArgumentException("Tools are registered as objects, but this is the class "
                    + type.getName() + ". Pass an instance of it.");
        }
        Class<?> type = tools.getClass();
        if (!hasTools(type)) {
            throw new IllegalArgumentException(type.getName() + " has no @Tool method. "
                    + (Proxy.isProxyClass(type)
                            ? "A JDK proxy shows only its interfaces " + Arrays.toString(type.getInterfaces())
                                    + ": annotate the methods there, or use a subclass proxy."
                            : "Pass the object whose methods have @Tool and an effect annotation."));
        }
        List<Class<?>> wrapped = new ArrayList<>();
        List<ToolDefinition> definitions = new ArrayList<>();
        for (Class<?> candidate : ToolMethods.hierarchy(type)) {
            // A wrapper covers all that its class inherits.
            if (wrapped.stream().noneMatch(candidate::isAssignableFrom)) {
                factoryOf(candidate).ifPresent(factory -> {
                    wrapped.add(candidate);
                    invoke(factory, tools).stream()
                            .filter(found -> definitions.stream()
                                    .noneMatch(known -> known.method().equals(found.method())))
                            .forEach(definitions::add);
                });
            }
        }
        if (wrapped.isEmpty()) {
            throw missing(type);
        }
        WrapperCheck.verify(type, definitions);
        return List.copyOf(definitions);
    }

    private static String wrapperName(Class<?> type) {
        return type.getDeclaringClass() != null
                ? wrapperName(type.getDeclaringClass()) + "_" + type.getSimpleName()
                : (type.getPackageName().isEmpty() ? "" : type.getPackageName() + ".") + "Belay" + type.getSimpleName();
    }

    private static Optional<Class<?>> wrapperOf(Class<?> type) {
        try {
            Class<?> wrapper = Class.forName(wrapperName(type), false, type.getClassLoader());
            Wrapper marker = wrapper.getAnnotation(Wrapper.class);
            return marker != null && marker.of() == type ? Optional.of(wrapper) : Optional.empty();
        } catch (ClassNotFoundException e) {
            return Optional.empty();
        }
    }

    /** Empty also for a generic base, whose wrapper has no definitions. */
    private static Optional<Method> factoryOf(Class<?> type) {
        return wrapperOf(type).stream()
                .flatMap(wrapper -> Arrays.stream(wrapper.getDeclaredMethods()))
                .filter(method -> method.getName().equals("definitions") && method.getReturnType() == List.class)
                .findFirst();
    }

    private static List<ToolDefinition> invoke(Method factory, Object tools) {
        Class<?> wrapper = factory.getDeclaringClass();
        try {
            factory.setAccessible(true);
            return ((List<?>) factory.invoke(null, tools))
                    .stream().map(ToolDefinition.class::cast).toList();
        } catch (InaccessibleObjectException | IllegalAccessException e) {
            throw new IllegalArgumentException(
                    "Belay cannot reach " + wrapper.getName() + ". Add 'opens " + wrapper.getPackageName()
                            + ";' to the module-info.java of "
                            + wrapper.getModule().getName() + ".",
                    e);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof IllegalArgumentException explained) {
                throw explained;
            }
            throw new IllegalArgumentException(
                    wrapper.getName() + " failed, so it may be out of date. " + ToolMethods.RUN_THE_PROCESSOR,
                    e.getCause());
        }
    }

    private static IllegalArgumentException missing(Class<?> type) {
        Class<?> declaring = ToolMethods.of(type)
                .filter(ToolMethods::isTool)
                .findFirst()
                .orElseThrow()
                .getDeclaringClass();
        if (declaring.isAnonymousClass() || declaring.isLocalClass()) {
            return new IllegalArgumentException(
                    declaring.getName()
                            + " is a local or anonymous class, which no annotation processor can see. Make it a top-level or nested class.");
        }
        if (wrapperOf(declaring).isPresent()) {
            return new IllegalArgumentException(
                    "The tools of " + declaring.getName() + " take type variables, and " + type.getName()
                            + " has no wrapper that fixes them. Declare a named, non-private subtype with concrete type arguments. "
                            + ToolMethods.RUN_THE_PROCESSOR);
        }
        return new IllegalArgumentException(declaring.getName() + " has no wrapper " + wrapperName(declaring)
                + ", so Belay's processor did not run on it. " + ToolMethods.RUN_THE_PROCESSOR);
    }
}
