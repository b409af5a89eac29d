package dev.belay.internal.wording;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Follows a dotted path through a tool's JSON Schema. */
final class SchemaPaths {
    private SchemaPaths() {}

    /** If the schema lacks the path: the names that it has where the path leaves it. */
    static Optional<Set<String>> namesInsteadOf(String path, JsonNode root) {
        List<JsonNode> schemas = new ArrayList<>();
        collect(root, root, schemas);
        for (String name : root.path("properties").has(path) ? new String[] {path} : path.split("\\.", -1)) {
            Set<String> names = new TreeSet<>();
            schemas.forEach(schema -> schema.path("properties").fieldNames().forEachRemaining(names::add));
            if (!names.contains(name)) {
                return schemas.stream().anyMatch(SchemaPaths::takesAnyName) ? Optional.empty() : Optional.of(names);
            }
            List<JsonNode> next = new ArrayList<>();
            schemas.forEach(schema -> collect(schema.path("properties").path(name), root, next));
            schemas = next;
        }
        return Optional.empty();
    }

    /** A map, or an object of which the schema says nothing more. */
    private static boolean takesAnyName(JsonNode schema) {
        boolean lists = List.of("properties", "$ref", "allOf", "anyOf", "oneOf", "enum").stream()
                .anyMatch(schema::has);
        return !lists && (!schema.has("type") || schema.get("type").toString().contains("object"));
    }

    /** Adds the schema, and all that describe the same value or its elements. */
    private static void collect(JsonNode schema, JsonNode root, List<JsonNode> found) {
        if (!schema.isObject() || found.contains(schema)) {
            return;
        }
        found.add(schema);
        String reference = schema.path("$ref").asText();
        if (reference.equals("#") || reference.startsWith("#/")) {
            collect(root.at(reference.substring(1)), root, found);
        }
        collect(schema.path("items"), root, found);
        for (String keyword : List.of("allOf", "anyOf", "oneOf", "prefixItems")) {
            schema.path(keyword).forEach(part -> collect(part, root, found));
        }
    }
}
