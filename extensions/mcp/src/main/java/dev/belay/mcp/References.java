package dev.belay.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.Set;

/** Writes a converted schema's definitions out where they are used, since the Bedrock and Ollama clients drop {@code $defs}. */
final class References {
    private static final Set<String> LITERALS = Set.of("const", "default", "enum", "examples");
    private static final Set<String> ANNOTATIONS = Set.of("title", "description", "default");
    private static final int FREE_CHARACTERS = 2_000;

    private final ObjectNode schema;
    private final Set<String> open = new HashSet<>();
    private long charactersLeft;

    private References(ObjectNode schema) {
        this.schema = schema;
        charactersLeft = FREE_CHARACTERS + 2L * schema.toString().length();
    }

    /** A reference stays where a definition contains itself, or once copies have made the schema about three times as long. */
    static ObjectNode inlined(ObjectNode schema) {
        ObjectNode copy = schema.deepCopy().without("$defs");
        new References(schema).inline(copy);
        if (schema.has("$defs") && copy.findValues("$ref").stream().anyMatch(JsonNode::isTextual)) {
            copy.set("$defs", schema.get("$defs"));
        }
        return copy;
    }

    private void inline(JsonNode node) {
        if (node instanceof ArrayNode list) {
            list.forEach(this::inline);
        } else if (node instanceof ObjectNode part) {
            part.propertyStream()
                    .filter(member -> !LITERALS.contains(member.getKey()))
                    .forEach(member -> inline(member.getValue()));
            String address = part.path("$ref").textValue();
            if (address != null && charactersLeft > 0 && open.add(address)) {
                ObjectNode definition = schema.at(address.substring(1)).deepCopy();
                charactersLeft -= definition.toString().length();
                inline(definition);
                open.remove(address);
                merge(definition, part.without("$ref"));
            }
        }
    }

    private static void merge(ObjectNode definition, ObjectNode part) {
        if (part.propertyStream().allMatch(keyword -> ANNOTATIONS.contains(keyword.getKey()))) {
            definition.properties().forEach(keyword -> part.putIfAbsent(keyword.getKey(), keyword.getValue()));
        } else {
            part.withArrayProperty("allOf").add(definition);
        }
    }
}
