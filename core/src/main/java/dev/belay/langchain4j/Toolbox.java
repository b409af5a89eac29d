package dev.belay.langchain4j;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.spi.ToolDefinition;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.SearchBehavior;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.service.IllegalConfigurationException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tools that one service offers, as LangChain4j describes them. Immutable. */
final class Toolbox {
    /** All that LangChain4j can say about the root of a schema. */
    private static final List<String> ROOT_KEYWORDS =
            List.of("type", "description", "properties", "required", "additionalProperties", "$defs");

    private final Map<String, Offered> byName = new LinkedHashMap<>();
    private final Set<String> registeredNames;

    /**
     * One tool.
     *
     * @param bytes its share of a request, for estimates
     */
    record Offered(ToolSpecification specification, ReturnBehavior returnBehavior, boolean changes, int bytes) {}

    Toolbox(List<ToolDefinition> definitions, List<ToolDefinition> controlTools) {
        definitions.forEach(definition -> add(definition, false));
        registeredNames = Collections.unmodifiableSet(new LinkedHashSet<>(byName.keySet()));
        if (byName.values().stream().anyMatch(Offered::changes)) {
            controlTools.forEach(definition -> add(definition, true));
        }
    }

    /** Without the control tools. */
    Set<String> registeredNames() {
        return registeredNames;
    }

    Collection<Offered> all() {
        return byName.values();
    }

    @Nullable
    Offered find(@Nullable String name) {
        return byName.get(name);
    }

    private void add(ToolDefinition definition, boolean control) {
        Optional<Tool> declared = definition.method().map(method -> method.getAnnotation(Tool.class));
        ObjectNode json = JsonText.MAPPER.createObjectNode().put("name", definition.name());
        if (!definition.description().isEmpty()) {
            json.put("description", definition.description());
        }
        ObjectNode schema = ((ObjectNode) JsonText.parse(definition.schema()))
                .retain(ROOT_KEYWORDS)
                .put("type", "object");
        if (!schema.path("additionalProperties").isBoolean()) {
            schema.remove("additionalProperties");
        }
        // Gemini refuses an object with no properties, and every provider takes a tool with no parameters.
        if (!schema.path("properties").isEmpty()) {
            json.set("parameters", schema);
        }
        int bytes = json.toString().length();
        declared.ifPresent(tool -> json.set("metadata", metadata(definition, tool)));

        ToolSpecification specification = ToolSpecification.fromJson(Marker.defuse(json.toString()));
        if (control
                || declared.filter(tool -> tool.searchBehavior() == SearchBehavior.ALWAYS_VISIBLE)
                        .isPresent()) {
            Map<String, Object> metadata = new HashMap<>(specification.metadata());
            metadata.put(ToolSpecification.METADATA_SEARCH_BEHAVIOR, SearchBehavior.ALWAYS_VISIBLE);
            specification = specification.toBuilder().metadata(metadata).build();
        }
        ReturnBehavior returns = declared.map(Tool::returnBehavior).orElse(ReturnBehavior.TO_LLM);
        boolean changes = control || !definition.effect().isReadOnly();
        byName.put(definition.name(), new Offered(specification, returns, changes, bytes));
    }

    private static JsonNode metadata(ToolDefinition definition, Tool tool) {
        JsonNode metadata = JsonText.parse(tool.metadata());
        if (!metadata.isObject()) {
            throw new IllegalConfigurationException(
                    "The metadata in @Tool on " + definition.name() + " must be a JSON object");
        }
        return metadata;
    }
}
