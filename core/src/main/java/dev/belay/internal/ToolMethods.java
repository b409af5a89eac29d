package dev.belay.internal;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A class's methods as reflection shows them, to be compared with what its wrapper says. */
public final class ToolMethods {
    /** How to get a wrapper written. */
    public static final String RUN_THE_PROCESSOR =
            "Put dev.belay:belay-processor in Maven's annotationProcessorPaths or Gradle's "
                    + "annotationProcessor, and rebuild from clean. JDK 23 and later do not search the class path for processors.";

    /**
     * The annotations that make a method a tool, each with its attribute for the tool's name. They are known by name,
     * because only an adapter may depend on its framework. The processor's {@code ToolAnnotations} has the same rows.
     */
    private static final Map<String, String> TOOL_ANNOTATIONS =
            Map.of("dev.langchain4j.agent.tool.Tool", "name", "org.springframework.ai.tool.annotation.Tool", "name");

    private ToolMethods() {}

    /** The class, its superclasses and then its interfaces, each before those that it extends. */
    public static List<Class<?>> hierarchy(Class<?> type) {
        Set<Class<?>> found = new LinkedHashSet<>();
        visit(type, found);
        return found.stream().sorted(Comparator.comparing(Class::isInterface)).toList();
    }

    private static void visit(@Nullable Class<?> type, Set<Class<?>> found) {
        if (type != null && !type.getName().startsWith("java.")) {
            found.remove(type);
            found.add(type);
            visit(type.getSuperclass(), found);
            Arrays.stream(type.getInterfaces()).forEach(parent -> visit(parent, found));
        }
    }

    /** Every declaration in the hierarchy, nearest first. */
    public static Stream<Method> of(Class<?> type) {
        return hierarchy(type).stream()
                .flatMap(owner -> Arrays.stream(owner.getDeclaredMethods()))
                .filter(method -> !method.isSynthetic());
    }

    /** Each method together with all that it overrides, nearest first. */
    public static Collection<List<Method>> members(Class<?> type) {
        return of(type).collect(Collectors.groupingBy(
                        method -> signature(type, method), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    /** A method of this class, with those that override it and those that it overrides, nearest first. */
    public static List<Method> declarations(Class<?> type, Method method) {
        if (!method.getDeclaringClass().isAssignableFrom(type)) {
            return List.of(method);
        }
        List<Object> signature = signature(type, method);
        return of(type).filter(each -> each.getName().equals(method.getName())
                        && signature(type, each).equals(signature))
                .toList();
    }

    /** Equal for a method and its overrides, also where a type variable has been fixed between them. */
    private static List<Object> signature(Class<?> type, Method method) {
        if (method.getDeclaringClass().getTypeParameters().length == 0) {
            return List.of(method.getName(), List.of(method.getParameterTypes()));
        }
        TypeFactory types = TypeFactory.defaultInstance();
        JavaType owner = Objects.requireNonNull(types.constructType(type).findSuperType(method.getDeclaringClass()));
        return List.of(
                method.getName(),
                Arrays.stream(method.getGenericParameterTypes())
                        .map(parameter -> types.resolveMemberType(parameter, owner.getBindings())
                                .getRawClass())
                        .toList());
    }

    public static boolean isTool(Method method) {
        return toolOn(method).isPresent();
    }

    /** The annotation that makes this declaration a tool. */
    public static Optional<Annotation> toolOn(Method method) {
        return Arrays.stream(method.getDeclaredAnnotations())
                .filter(annotation ->
                        TOOL_ANNOTATIONS.containsKey(annotation.annotationType().getName()))
                .findFirst();
    }

    /** The name that an annotation from {@link #toolOn} gives the tool, or else the method's. */
    public static String nameOf(Annotation tool, Method method) {
        String attribute = Objects.requireNonNull(
                TOOL_ANNOTATIONS.get(tool.annotationType().getName()));
        try {
            String name = (String) tool.annotationType().getMethod(attribute).invoke(tool);
            return name.isBlank() ? method.getName() : name;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot read the name of " + tool, e);
        }
    }

    public static IllegalArgumentException stale(Class<?> type, String difference) {
        return new IllegalArgumentException(
                "The wrapper found for " + type.getName() + " does not match it: " + difference
                        + ". The wrapper is out of date, or the processor never saw this class, as it cannot see a local or anonymous one. "
                        + RUN_THE_PROCESSOR);
    }
}
