package dev.belay.spi;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Reconciliation;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Everything that the runtime knows about a tool. Generated wrappers build these. Immutable. */
public final class ToolDefinition {

    private final String name;
    private final String description;
    private final String schema;
    private final ToolEffect effect;
    private final List<ToolParameter> parameters;
    private final Type resultType;
    private final Invoker invoker;
    private final Optional<Invoker> reconciler;
    private final Optional<Object> target;
    private final Optional<Method> method;
    private final Optional<Function<JsonNode, List<String>>> check;
    private final Optional<UnaryOperator<JsonNode>> cleaner;
    private final Optional<Object> origin;

    private ToolDefinition(Builder builder, Invoker invoker) {
        if (builder.effect.repeatable() && builder.parameters.stream().anyMatch(ToolParameter::operationKey)) {
            throw new IllegalArgumentException("Tool '" + builder.name
                    + "' runs once for each operation key, so it cannot be repeatable. Remove one of the two.");
        }
        name = builder.name;
        description = builder.description;
        schema = builder.schema;
        effect = builder.effect;
        parameters = List.copyOf(builder.parameters);
        resultType = builder.resultType;
        this.invoker = invoker;
        reconciler = Optional.ofNullable(builder.reconciler);
        target = Optional.ofNullable(builder.target);
        method = Optional.ofNullable(builder.method);
        check = Optional.ofNullable(builder.check);
        cleaner = Optional.ofNullable(builder.cleaner);
        origin = Optional.ofNullable(builder.origin);
    }

    /** Starts a definition, which {@link Builder#calling} finishes. */
    public static Builder builder(String name, ToolEffect effect) {
        return new Builder(name, effect);
    }

    /** The same tool, called through another invoker. */
    public ToolDefinition withInvoker(Invoker invoker) {
        return toBuilder(effect).calling(invoker);
    }

    /** The same tool, with this reconciler. */
    public ToolDefinition withReconciler(Invoker reconciler) {
        return toBuilder(effect)
                .reconciler(Objects.requireNonNull(reconciler, "reconciler"))
                .calling(invoker);
    }

    /** The same tool, offered under another schema. */
    public ToolDefinition withSchema(String schema) {
        return toBuilder(effect).schema(schema).calling(invoker);
    }

    /** The same tool, with another declared effect. */
    public ToolDefinition withEffect(ToolEffect effect) {
        return toBuilder(effect).calling(invoker);
    }

    private Builder toBuilder(ToolEffect effect) {
        Builder builder =
                builder(name, effect).description(description).schema(schema).returns(resultType);
        builder.parameters.addAll(parameters);
        builder.reconciler = reconciler.orElse(null);
        builder.target = target.orElse(null);
        builder.method = method.orElse(null);
        builder.check = check.orElse(null);
        builder.cleaner = cleaner.orElse(null);
        builder.origin = origin.orElse(null);
        return builder;
    }

    /** What the model calls it. */
    public String name() {
        return name;
    }

    /** What the model is told about it. */
    public String description() {
        return description;
    }

    /** The JSON Schema of its arguments object. */
    public String schema() {
        return schema;
    }

    /** What it does to the world. */
    public ToolEffect effect() {
        return effect;
    }

    /** The method's parameters, in order, injected ones included. */
    public List<ToolParameter> parameters() {
        return parameters;
    }

    /** What it returns, or what its future or {@code Pending} yields; {@code void.class} for nothing. */
    public Type resultType() {
        return resultType;
    }

    /** What calls it. */
    public Invoker invoker() {
        return invoker;
    }

    /** Calls its reconciler, which returns a {@link Reconciliation}. */
    public Optional<Invoker> reconciler() {
        return reconciler;
    }

    /** The object that the application registered. */
    public Optional<Object> target() {
        return target;
    }

    /** The method whose constraints are validated; never invoked. */
    public Optional<Method> method() {
        return method;
    }

    /** Lists the problems with the arguments of a tool that has no method. */
    public Optional<Function<JsonNode, List<String>>> check() {
        return check;
    }

    /** See {@link Builder#cleaner}. */
    public Optional<UnaryOperator<JsonNode>> cleaner() {
        return cleaner;
    }

    /** See {@link Builder#origin}; empty unless it has this type. */
    public <T> Optional<T> origin(Class<T> type) {
        return origin.filter(type::isInstance).map(type::cast);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ToolDefinition that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    @Override
    public String toString() {
        return "ToolDefinition[name=" + name + ", description=" + description + ", schema=" + schema + ", effect="
                + effect + ", parameters=" + parameters + ", resultType=" + resultType + ", invoker=" + invoker
                + ", reconciler=" + reconciler + ", target=" + target + ", method=" + method + ", check=" + check + "]";
    }

    private List<Object> values() {
        return List.of(
                name,
                description,
                schema,
                effect,
                parameters,
                resultType,
                invoker,
                reconciler,
                target,
                method,
                check,
                cleaner,
                origin);
    }

    /** Builds a definition. By default it has no description, parameters, result or reconciler. Not thread-safe. */
    public static final class Builder {
        private final String name;
        private final ToolEffect effect;
        private final List<ToolParameter> parameters = new ArrayList<>();
        private String description = "";
        private String schema = "{\"type\":\"object\",\"properties\":{}}";
        private Type resultType = void.class;
        private @Nullable Invoker reconciler;
        private @Nullable Object target;
        private @Nullable Method method;
        private @Nullable Function<JsonNode, List<String>> check;
        private @Nullable UnaryOperator<JsonNode> cleaner;
        private @Nullable Object origin;

        private Builder(String name, ToolEffect effect) {
            this.name = name;
            this.effect = effect;
        }

        public Builder description(String description) {
            this.description = description;
            return this;
        }

        /** Sets the JSON Schema of the arguments object. */
        public Builder schema(String schema) {
            this.schema = schema;
            return this;
        }

        /** Adds the next parameter. The invoker gets the values in this order. */
        public Builder parameter(ToolParameter parameter) {
            parameters.add(parameter);
            return this;
        }

        /** Sets the type of the result, or of what its future or {@code Pending} yields. */
        public Builder returns(Type resultType) {
            this.resultType = resultType;
            return this;
        }

        /** Names the method whose Jakarta constraints apply, and the object that has it. */
        public Builder method(Object target, Method method) {
            this.target = target;
            this.method = method;
            return this;
        }

        /** Sets what lists the problems with the arguments. A call with any is refused. */
        public Builder check(Function<JsonNode, List<String>> check) {
            this.check = check;
            return this;
        }

        /**
         * Sets what rewrites the arguments of a tool that takes them all as JSON, before they are checked, hashed and stored. It
         * must not change the tree that it is given.
         */
        public Builder cleaner(UnaryOperator<JsonNode> cleaner) {
            this.cleaner = cleaner;
            return this;
        }

        /** Keeps a framework's own description of the tool, for that framework's adapter. The runtime does not read it. */
        public Builder origin(Object origin) {
            this.origin = origin;
            return this;
        }

        /** Sets the reconciler. It gets the tool's values, and returns a {@link Reconciliation}. */
        public Builder reconciler(Invoker reconciler) {
            this.reconciler = reconciler;
            return this;
        }

        /** Finishes the definition with the call itself. */
        public ToolDefinition calling(Invoker invoker) {
            return new ToolDefinition(this, invoker);
        }
    }
}
