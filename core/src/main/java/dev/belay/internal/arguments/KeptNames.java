package dev.belay.internal.arguments;

import jakarta.validation.ParameterNameProvider;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps the names of each tool's parameters, which the validator would otherwise look up for every call. Thread-safe. */
final class KeptNames implements ParameterNameProvider {
    private final ParameterNameProvider source;
    private final Map<Method, List<String>> names = new ConcurrentHashMap<>();

    KeptNames(ParameterNameProvider source) {
        this.source = source;
    }

    @Override
    public List<String> getParameterNames(Constructor<?> constructor) {
        return source.getParameterNames(constructor);
    }

    @Override
    public List<String> getParameterNames(Method method) {
        return names.computeIfAbsent(method, source::getParameterNames);
    }
}
