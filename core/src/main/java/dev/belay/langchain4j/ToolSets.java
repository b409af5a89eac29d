package dev.belay.langchain4j;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Attempt;
import dev.belay.ToolFailure;
import dev.belay.langchain4j.internal.PlainServices;
import dev.belay.langchain4j.internal.Toolbox;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.ToolExecutionException;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.service.memory.ChatMemoryService;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolProviderRequest;
import dev.langchain4j.service.tool.ToolProviderResult;
import dev.langchain4j.service.tool.ToolService;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Declares what LangChain4j tools without annotations do, so that Belay can guard them. Pass the result to {@code
 * Belay.builder().tools(...)}.
 *
 * <p>An executor gets the arguments as the model sent them, checked only for the schema's required properties. It can
 * read its idempotency key from {@link Attempt#current()}, and speak for itself by throwing {@link ToolFailure}. A
 * result marked as an error proves nothing and may hold an exception's message, so it is treated as an exception: the
 * classifiers see its text, and the model does not. Executors are called from many threads.
 */
public final class ToolSets {
    private ToolSets() {}

    /** One tool. */
    public static ToolSet of(ToolSpecification specification, ToolExecutor executor, ToolEffect effect) {
        List<ToolDefinition> definitions = List.of(define(
                AiServiceTool.builder()
                        .toolSpecification(specification)
                        .toolExecutor(executor)
                        .build(),
                effect));
        return () -> definitions;
    }

    /**
     * The tools that a provider offers now. It is asked once, with no real user message or memory id. Each keeps its
     * metadata and its return behaviour.
     *
     * @param effects says what each tool does; never take that from a server's own hints
     * @throws IllegalArgumentException if the provider is dynamic, or a tool gets no effect
     */
    public static ToolSet of(ToolProvider provider, Function<ToolSpecification, @Nullable ToolEffect> effects) {
        if (provider.isDynamic()) {
            throw new IllegalArgumentException(
                    "A dynamic ToolProvider cannot be guarded, since recovery must know every"
                            + " tool from the start. Register all its tools, and choose among them with the assistant's tools(...).");
        }
        ToolProviderResult provided = provider.provideTools(ToolProviderRequest.builder()
                .invocationContext(context(ChatMemoryService.DEFAULT, null))
                .userMessage(UserMessage.from("List the tools."))
                .build());
        List<ToolDefinition> definitions = provided == null
                ? List.of()
                : provided.aiServiceTools().stream()
                        .map(tool -> define(tool, effects.apply(tool.toolSpecification())))
                        .toList();
        return () -> definitions;
    }

    /**
     * The tools of these objects for a plain {@code AiServices}, which otherwise refuses any that declares an effect to Belay.
     * None of Belay's guarantees then holds, so this is for comparisons and tests.
     */
    public static List<AiServiceTool> unguarded(Object... objects) {
        return Stream.of(objects)
                .flatMap(object -> ToolService.findTools(object).stream())
                .map(PlainServices::allow)
                .toList();
    }

    private static ToolDefinition define(AiServiceTool original, @Nullable ToolEffect effect) {
        ToolSpecification specification = original.toolSpecification();
        String name = specification.name();
        if (effect == null) {
            throw new IllegalArgumentException(
                    "The tool " + name + " has no declared effect. If in doubt, use ToolEffect.sideEffect().");
        }
        ToolDefinition.Builder tool = ToolDefinition.builder(name, effect)
                .description(Objects.requireNonNullElse(specification.description(), ""))
                .origin(original)
                .returns(String.class)
                .parameter(ToolParameter.of("arguments", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS))
                .parameter(ToolParameter.of("memoryId", Object.class, ToolParameter.Source.MEMORY_ID));
        if (effect.isReadOnly()) {
            tool.parameter(ToolParameter.of(
                    "parameters", InvocationParameters.class, ToolParameter.Source.INVOCATION_PARAMETERS));
        }
        if (specification.parameters() != null) {
            List<String> required = specification.parameters().required();
            JsonNode schema = Toolbox.parse(specification.toJson()).path("parameters");
            tool.schema(schema.toString())
                    .check(arguments -> required.stream()
                            .filter(property -> !arguments.has(property)
                                    || (arguments.get(property).isNull()
                                            && !allowsNull(
                                                    schema.path("properties").path(property))))
                            .map(property -> property + ": is required")
                            .toList());
        }
        return tool.calling((values, attempt) -> {
            ToolExecutionRequest call = ToolExecutionRequest.builder()
                    .id(UUID.randomUUID().toString())
                    .name(name)
                    .arguments(String.valueOf(values[0]))
                    .build();
            InvocationParameters parameters = effect.isReadOnly() ? (InvocationParameters) values[2] : null;
            return text(original.toolExecutor().executeWithContext(call, context(values[1], parameters)));
        });
    }

    private static boolean allowsNull(JsonNode schema) {
        JsonNode type = schema.path("type");
        return Stream.of("type", "enum", "const", "anyOf", "oneOf", "$ref").noneMatch(schema::has)
                || schema.path("nullable").booleanValue()
                || Stream.concat(Stream.of(type), type.valueStream()).anyMatch(each -> "null".equals(each.textValue()))
                || schema.path("const").isNull()
                || schema.path("enum").valueStream().anyMatch(JsonNode::isNull)
                || Stream.concat(
                                schema.path("anyOf").valueStream(),
                                schema.path("oneOf").valueStream())
                        .anyMatch(ToolSets::allowsNull);
    }

    private static InvocationContext context(@Nullable Object memoryId, @Nullable InvocationParameters parameters) {
        return InvocationContext.builder()
                .invocationId(UUID.randomUUID())
                .chatMemoryId(memoryId)
                .invocationParameters(parameters == null ? new InvocationParameters() : parameters)
                .timestampNow()
                .build();
    }

    private static String text(ToolExecutionResult result) {
        String text = result.resultContents().stream()
                .map(content -> content instanceof TextContent part ? part.text() : "(" + content.type() + " left out)")
                .collect(Collectors.joining("\n"));
        if (result.isError()) {
            throw new ToolExecutionException(text);
        }
        return text;
    }
}
