package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.internal.arguments.json.Members;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A type that is written as the one value inside it: an {@code Optional}, or a class with a delegating creator. */
public final class WrapperShape implements Shape {
    private final @Nullable Class<?> type;
    private final boolean transparent;
    private @Nullable Property content;

    /** Makes the shape of a class, or of an Optional if there is none. Its content may refer to it, so comes later. */
    public WrapperShape(@Nullable Class<?> type, boolean transparent) {
        this.type = type;
        this.transparent = transparent;
    }

    public WrapperShape around(Shape shape, boolean sensitive, Members.@Nullable Getter getter) {
        content = new Property("", "its value", shape, false, sensitive, getter);
        return this;
    }

    public Property content() {
        return Objects.requireNonNull(content);
    }

    public boolean isOptional() {
        return type == null;
    }

    @Override
    public String expected() {
        return content().shape().expected();
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, InputCheck input) {
        return content().shape().accept(sent, at.secretIf(hasSecret()), input);
    }

    @Override
    public JsonNode describe(Object value) throws ReflectiveOperationException {
        return Shape.describeNullable(content().shape(), content().get(value));
    }

    @Override
    public void signature(Signature out) {
        // A class that wraps a container may contain itself.
        if (!isOptional()
                && (content().shape() instanceof ListShape || content().shape() instanceof MapShape)) {
            out.once(this, () -> out.add(content().shape()));
        } else {
            out.add(content().shape());
        }
    }

    @Override
    public boolean hasSecret() {
        return content().sensitive();
    }

    @Override
    public boolean isTransparent() {
        return transparent;
    }

    @Override
    public Optional<Class<?>> beanClass() {
        return Optional.ofNullable(type);
    }

    @Override
    public List<Shape> parts() {
        return List.of(content().shape());
    }

    @Override
    public void visitParts(Object value, Place at, Visitor visitor) throws ReflectiveOperationException {
        Object part = content().getter() == null ? null : content().get(value);
        if (part != null) {
            visitor.visit(isOptional() ? null : content(), content().shape(), part, at.secretIf(hasSecret()));
        }
    }
}
