package dev.belay.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A converted schema as a model is offered it. Providers take only a plain object at the root, so the properties of the root's
 * parts are gathered into one, and any rule that this loses is given in words. Not thread-safe.
 */
final class OfferedSchema {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final JsonNode FORBIDDEN = NODES.objectNode().set("not", NODES.objectNode());
    private static final List<String> RULES = List.of(
            "anyOf",
            "oneOf",
            "not",
            "if",
            "then",
            "else",
            "dependentRequired",
            "dependentSchemas",
            "patternProperties",
            "propertyNames",
            "minProperties",
            "maxProperties");

    private final ObjectNode schema;
    private final Map<String, Members> byReference = new HashMap<>();
    private final Members members;

    /** The properties that a schema mentions, each with the schemas that it is given, and the rules that go beyond them. */
    private record Members(Map<String, Set<JsonNode>> properties, Set<String> required, Set<JsonNode> rules) {
        Members() {
            this(new LinkedHashMap<>(), new LinkedHashSet<>(), new LinkedHashSet<>());
        }

        void add(String property, JsonNode schema) {
            properties
                    .computeIfAbsent(property, unused -> new LinkedHashSet<>())
                    .add(schema);
        }

        void addProperties(Members other) {
            other.properties.forEach((property, schemas) -> schemas.forEach(schema -> add(property, schema)));
        }
    }

    OfferedSchema(ObjectNode converted) {
        schema = References.inlined(converted);
        members = gather(schema);
    }

    /** An object with properties. It may accept more than the whole schema does. */
    ObjectNode parameters() {
        ObjectNode offered = schema.deepCopy().retain("description", "$defs").put("type", "object");
        ObjectNode properties = offered.putObject("properties");
        members.properties().forEach((name, schemas) -> {
            List<JsonNode> allowed =
                    schemas.stream().filter(each -> !each.equals(FORBIDDEN)).toList();
            if (allowed.size() == 1) {
                properties.set(name, allowed.get(0));
            } else if (allowed.size() > 1) {
                properties.putObject(name).putArray("anyOf").addAll(allowed);
            }
        });
        for (String name : members.required()) {
            properties.putIfAbsent(name, NODES.objectNode());
            offered.withArrayProperty("required").add(name);
        }
        if (schema.path("additionalProperties").isBoolean()) {
            offered.set("additionalProperties", schema.get("additionalProperties"));
        }
        return offered;
    }

    /** What to add to the tool's description; empty if the parameters say it all. */
    String rules() {
        List<JsonNode> rules = List.copyOf(members.rules());
        if (rules.isEmpty()) {
            return "";
        }
        JsonNode all = rules.size() == 1
                ? rules.get(0)
                : NODES.objectNode().set("allOf", NODES.arrayNode().addAll(rules));
        return "The arguments must also match this JSON Schema: " + all;
    }

    private Members gather(JsonNode part) {
        Members gathered = new Members();
        part.path("properties").properties().forEach(each -> gathered.add(each.getKey(), each.getValue()));
        part.path("required").forEach(name -> gathered.required().add(name.asText()));
        ObjectNode rules = NODES.objectNode();
        RULES.stream().filter(part::has).forEach(keyword -> rules.set(keyword, part.get(keyword)));
        if (!part.path("additionalProperties").isEmpty()) {
            rules.set("additionalProperties", part.get("additionalProperties"));
        }
        if (!rules.isEmpty()) {
            gathered.rules().add(rules);
        }
        Stream.concat(
                        Stream.ofNullable(part.get("$ref")).map(address -> referredTo(address.asText())),
                        part.path("allOf").valueStream().map(this::gather))
                .forEach(always -> {
                    gathered.addProperties(always);
                    gathered.required().addAll(always.required());
                    gathered.rules().addAll(always.rules());
                });
        // A condition only narrows a property that the schema describes anyway.
        Set<String> described = Set.copyOf(gathered.properties().keySet());
        Members conditional = new Members();
        for (String keyword : List.of("anyOf", "oneOf")) {
            List<Members> choices =
                    part.path(keyword).valueStream().map(this::gather).toList();
            choices.forEach(conditional::addProperties);
            choices.stream()
                    .flatMap(choice -> choice.required().stream())
                    .filter(name -> choices.stream()
                            .allMatch(choice -> choice.required().contains(name)))
                    .forEach(gathered.required()::add);
        }
        Stream.concat(
                        Stream.of("then", "else").filter(part::has).map(part::get),
                        part.path("dependentSchemas").valueStream())
                .forEach(each -> conditional.addProperties(gather(each)));
        conditional.properties().keySet().removeAll(described);
        gathered.addProperties(conditional);
        return gathered;
    }

    private Members referredTo(String address) {
        Members known = byReference.get(address);
        if (known == null) {
            // A reference that leads back to itself adds nothing.
            byReference.put(address, new Members());
            known = gather(schema.at(address.substring(1)));
            byReference.put(address, known);
        }
        return known;
    }
}
