package dev.belay.langchain4j.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.agent.Agent;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.SearchBehavior;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.service.IllegalConfigurationException;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The tools that one service offers, as LangChain4j describes them. Immutable. */
public final class Toolbox {
    /** All that LangChain4j can say about the root of a schema. */
    private static final List<String> ROOT_KEYWORDS =
            List.of("type", "description", "properties", "required", "additionalProperties", "$defs");

    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private final Map<String, Offered> byName = new LinkedHashMap<>();

    private record Offered(ToolSpecification specification, ReturnBehavior returnBehavior, int tokens) {}

    public Toolbox(List<ToolDefinition> definitions, List<ToolDefinition> controlTools) {
        definitions.forEach(definition -> add(definition, controlTools.contains(definition)));
    }

    public List<AiServiceTool> runBy(ToolExecutor executor) {
        return byName.values().stream()
                .map(tool -> AiServiceTool.builder()
                        .toolSpecification(tool.specification())
                        .toolExecutor(executor)
                        .returnBehavior(tool.returnBehavior())
                        .build())
                .toList();
    }

    public boolean has(String name) {
        return byName.containsKey(name);
    }

    public ReturnBehavior returnBehavior(String name) {
        Offered tool = byName.get(name);
        return tool == null ? ReturnBehavior.TO_LLM : tool.returnBehavior();
    }

    /** An estimate of these tools' share of a request. */
    public long tokens(List<ToolSpecification> specifications) {
        long tokens = 0;
        for (ToolSpecification specification : specifications) {
            Offered tool = byName.get(specification.name());
            tokens += tool == null ? 0 : tool.tokens();
        }
        return tokens;
    }

    /** The missing node, if the text is not one JSON value. */
    public static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException | NumberFormatException e) {
            return JSON.missingNode();
        }
    }

    private void add(ToolDefinition definition, boolean control) {
        Optional<Tool> declared = definition.method().map(method -> method.getAnnotation(Tool.class));
        ObjectNode json = JSON.createObjectNode().put("name", definition.name());
        if (!definition.description().isEmpty()) {
            json.put("description", definition.description());
        }
        ObjectNode schema =
                ((ObjectNode) parse(definition.schema())).retain(ROOT_KEYWORDS).put("type", "object");
        if (!schema.path("additionalProperties").isBoolean()) {
            schema.remove("additionalProperties");
        }
        // Gemini refuses an object with no properties, and every provider takes a tool with no parameters.
        if (!schema.path("properties").isEmpty()) {
            json.set("parameters", schema);
        }
        int tokens = Agent.estimateTokens(json.toString());
        declared.ifPresent(tool -> json.set("metadata", metadata(definition, tool)));

        ToolSpecification specification = ToolSpecification.fromJson(Agent.defuse(json.toString()));
        if (control
                || declared.filter(tool -> tool.searchBehavior() == SearchBehavior.ALWAYS_VISIBLE)
                        .isPresent()) {
            Map<String, Object> metadata = new HashMap<>(specification.metadata());
            metadata.put(ToolSpecification.METADATA_SEARCH_BEHAVIOR, SearchBehavior.ALWAYS_VISIBLE);
            specification = specification.toBuilder().metadata(metadata).build();
        }
        Optional<AiServiceTool> original = definition.origin(AiServiceTool.class);
        if (original.isPresent()) {
            ToolSpecification given = original.get().toolSpecification();
            specification = specification.toBuilder()
                    .metadata(given.metadata())
                    .strict(given.strict())
                    .build();
        }
        ReturnBehavior returns = declared.map(Tool::returnBehavior)
                .or(() -> original.map(AiServiceTool::returnBehavior))
                .orElse(ReturnBehavior.TO_LLM);
        byName.put(definition.name(), new Offered(specification, returns, tokens));
    }

    private static JsonNode metadata(ToolDefinition definition, Tool tool) {
        JsonNode metadata = parse(tool.metadata());
        if (!metadata.isObject()) {
            throw new IllegalConfigurationException(
                    "The metadata in @Tool on " + definition.name() + " must be a JSON object");
        }
        return metadata;
    }
}
