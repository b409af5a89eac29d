package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.internal.arguments.json.Json;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What Belay knows about a type that a tool takes, worked out at start-up. A shape turns what a caller sent into
 * <em>clean</em> JSON, which has one meaning, and which Jackson then binds. No method is given a null, whether Java's or
 * JSON's. A shape is not changed once built, and so is thread-safe.
 */
public interface Shape {
    /** Completes "must be ...". */
    String expected();

    /** The clean form of a value, which may be changed in place; a null node if it is noted as a problem. */
    JsonNode accept(JsonNode sent, Place at, InputCheck input);

    /** Whether Jackson, given a scalar token as it stands, either binds what {@link #accept} would mean by it or fails. */
    default boolean isClean(JsonToken token, JsonParser parser, InputCheck input) throws IOException {
        return false;
    }

    /** The clean form of a Java value. */
    JsonNode describe(Object value) throws ReflectiveOperationException;

    /** Writes the names and types that stored arguments rely on. */
    void signature(Signature out);

    /** Whether a part directly inside this is sensitive. */
    default boolean hasSecret() {
        return false;
    }

    /** Whether {@link #describe} shows everything that binding put into a value of this type, its parts aside. */
    default boolean isTransparent() {
        return true;
    }

    /** The application's class behind this shape, which may carry constraints. */
    default Optional<Class<?>> beanClass() {
        return Optional.empty();
    }

    /** The shapes directly inside this one. */
    default List<Shape> parts() {
        return List.of();
    }

    /** Visits the values directly inside a Java value, nulls aside. */
    default void visitParts(Object value, Place at, Visitor visitor) throws ReflectiveOperationException {}

    /** This shape and all those inside it, at any depth. */
    default Set<Shape> reachable() {
        Set<Shape> seen = new LinkedHashSet<>(List.of(this));
        for (Deque<Shape> open = new ArrayDeque<>(seen); !open.isEmpty(); ) {
            open.pop().parts().stream().filter(seen::add).forEach(open::add);
        }
        return seen;
    }

    @FunctionalInterface
    interface Visitor {
        /** Takes one part, with the property that holds it unless a container does. */
        void visit(@Nullable Property holder, Shape shape, Object value, Place at) throws ReflectiveOperationException;
    }

    static JsonNode describeNullable(Shape shape, @Nullable Object value) throws ReflectiveOperationException {
        return value == null ? Json.NODES.nullNode() : shape.describe(value);
    }
}
