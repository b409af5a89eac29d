package dev.belay.spi;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.annotations.Undoes;
import dev.belay.internal.ToolMethods;
import dev.belay.internal.arguments.json.Jackson3Annotations;
import java.lang.reflect.Method;
import java.util.Arrays;

/** What a generated wrapper looks up once, when its tools are registered. Thread-safe. */
public final class Declarations {
    private Declarations() {}

    /**
     * Finds the declaration that carries a method's {@code @Tool} or {@code @Undoes}, in the class or above it. Jakarta Validation accepts it
     * for any subclass or proxy.
     *
     * @throws IllegalArgumentException if the class has changed since its wrapper was written
     */
    public static Method toolMethod(Class<?> toolClass, String name, Class<?>... parameterTypes) {
        return ToolMethods.of(toolClass)
                .filter(method -> (ToolMethods.isTool(method) || method.isAnnotationPresent(Undoes.class))
                        && method.getName().equals(name)
                        && Arrays.equals(method.getParameterTypes(), parameterTypes))
                .findFirst()
                .orElseThrow(
                        () -> ToolMethods.stale(toolClass, "the tool " + name + " is gone or has other parameters"));
    }

    /** The JSON array of an enum's values, for one that computes them with {@code @JsonValue} or {@code @EnumNaming}. */
    public static String jsonValues(Class<? extends Enum<?>> type) {
        return new ObjectMapper()
                .setAnnotationIntrospector(new Jackson3Annotations())
                .valueToTree(type.getEnumConstants())
                .toString();
    }
}
