package dev.belay.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Rewrites a server's schema, of any draft, as plain 2020-12 in which every reference is {@code #/$defs/name}. What cannot be
 * understood is left out, so the result may accept more than the server does, but not less. Not thread-safe.
 */
final class SchemaConverter {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final int MOST_SUBSCHEMAS = 100_000;
    private static final Pattern UNFIT_FOR_A_NAME = Pattern.compile("[^A-Za-z0-9_.-]");
    private static final Set<String> TYPES =
            Set.of("string", "number", "integer", "boolean", "object", "array", "null");

    private final JsonNode source;
    private final ObjectNode definitions = NODES.objectNode();
    private final IdentityHashMap<JsonNode, String> names = new IdentityHashMap<>();
    private final Deque<JsonNode> unconverted = new ArrayDeque<>();
    private final boolean withNegations;
    private boolean hasUncheckedPart;
    private int subschemas;

    private SchemaConverter(JsonNode source, boolean withNegations) {
        this.source = source;
        this.withNegations = withNegations;
    }

    static ObjectNode convert(JsonNode source) {
        SchemaConverter exact = new SchemaConverter(source, true);
        ObjectNode converted = exact.root();
        // Under "not", "if" or "oneOf", a part that accepts too much would make the whole refuse a good value.
        return exact.hasUncheckedPart ? new SchemaConverter(source, false).root() : converted;
    }

    private ObjectNode root() {
        ObjectNode root = schema(source);
        while (!unconverted.isEmpty()) {
            JsonNode target = unconverted.pop();
            definitions.set(Objects.requireNonNull(names.get(target)), schema(target));
        }
        return definitions.isEmpty() ? root : root.set("$defs", definitions);
    }

    private ObjectNode schema(JsonNode from) {
        if (++subschemas > MOST_SUBSCHEMAS) {
            throw new Meter.Spent();
        }
        ObjectNode to = NODES.objectNode();
        if (isFalse(from)) {
            to.putObject("not");
        }
        from.properties().forEach(keyword -> keyword(keyword.getKey(), keyword.getValue(), from, to));
        if (to.has("prefixItems") && isFalse(from.path("items"))) {
            to.put("maxItems", to.get("prefixItems").size()).putObject("items");
        }
        // Providers refuse an array that says nothing of its items.
        if (to.path("type").asText().equals("array") && !to.has("items")) {
            to.putObject("items");
        }
        if (from.path("nullable").booleanValue()) {
            ObjectNode nullable = NODES.objectNode();
            nullable.setAll(to.deepCopy().retain("description", "default"));
            nullable.putArray("anyOf")
                    .add(to.remove(List.of("description", "default")))
                    .addObject()
                    .put("type", "null");
            return nullable;
        }
        return to;
    }

    private void keyword(String name, JsonNode value, JsonNode from, ObjectNode to) {
        switch (name) {
            case "const", "default" -> to.set(name, value);
            case "title", "description", "format", "contentEncoding", "contentMediaType" ->
                copyIf(value.isTextual(), name, value, to);
            case "enum", "examples" -> copyIf(value.isArray(), name, value, to);
            case "uniqueItems", "deprecated", "readOnly" -> copyIf(value.isBoolean(), name, value, to);
            case "minLength",
                    "maxLength",
                    "minItems",
                    "maxItems",
                    "minProperties",
                    "maxProperties",
                    "minContains",
                    "maxContains" -> copyIf(value.isNumber() && value.canConvertToInt(), name, value, to);
            case "minimum", "maximum" -> {
                // In draft 4, the exclusive keyword is a flag on the plain one.
                String exclusive = "exclusiveM" + name.substring(1);
                copyIf(value.isNumber(), from.path(exclusive).booleanValue() ? exclusive : name, value, to);
            }
            case "exclusiveMinimum", "exclusiveMaximum", "multipleOf" -> copyIf(value.isNumber(), name, value, to);
            case "required" -> copyIf(isListOfStrings(value), name, value, to);
            case "type" ->
                copyIf(
                        isType(value)
                                || (!value.isEmpty() && value.valueStream().allMatch(SchemaConverter::isType)),
                        name,
                        value,
                        to);
            case "pattern" -> {
                copyIf(value.isTextual(), name, value, to);
                hasUncheckedPart |= Patterns.compile(value.asText()).isEmpty();
            }
            case "$ref", "$dynamicRef", "$recursiveRef" -> reference(value.asText(), to);
            case "properties" ->
                value.properties()
                        .forEach(each -> to.withObjectProperty(name).set(each.getKey(), schema(each.getValue())));
            case "patternProperties" -> patternProperties(value, to);
            case "additionalProperties", "unevaluatedProperties" -> {
                if (from.path("patternProperties").propertyStream().allMatch(SchemaConverter::hasUsablePattern)) {
                    to.set(name, value.isBoolean() ? value : schema(value));
                }
            }
            case "dependencies", "dependentRequired", "dependentSchemas" -> dependencies(value, to);
            case "items", "prefixItems" -> items(value, from, to);
            case "contains", "propertyNames", "unevaluatedItems" -> to.set(name, schema(value));
            case "not", "if", "then", "else" -> {
                if (withNegations && (value.isObject() || value.isBoolean())) {
                    to.set(name, schema(value));
                }
            }
            case "allOf", "anyOf", "oneOf" ->
                combination(name.equals("oneOf") && !withNegations ? "anyOf" : name, value, to);
            default -> {}
        }
    }

    private void copyIf(boolean wellFormed, String name, JsonNode value, ObjectNode to) {
        if (wellFormed) {
            to.set(name, value);
        } else {
            hasUncheckedPart = true;
        }
    }

    private void patternProperties(JsonNode byPattern, ObjectNode to) {
        for (Map.Entry<String, JsonNode> each : byPattern.properties()) {
            if (hasUsablePattern(each)) {
                to.withObjectProperty("patternProperties").set(each.getKey(), schema(each.getValue()));
            } else {
                hasUncheckedPart = true;
            }
        }
    }

    private void dependencies(JsonNode byProperty, ObjectNode to) {
        for (Map.Entry<String, JsonNode> each : byProperty.properties()) {
            if (isListOfStrings(each.getValue())) {
                to.withObjectProperty("dependentRequired").set(each.getKey(), each.getValue());
            } else {
                to.withObjectProperty("dependentSchemas").set(each.getKey(), schema(each.getValue()));
            }
        }
    }

    /** Up to draft 7, a tuple is a list under {@code items}, and {@code additionalItems} describes the rest. */
    private void items(JsonNode value, JsonNode from, ObjectNode to) {
        if (!value.isArray()) {
            to.set("items", schema(value));
            return;
        }
        value.forEach(each -> to.withArrayProperty("prefixItems").add(schema(each)));
        if (from.has("additionalItems")) {
            to.set("items", schema(from.get("additionalItems")));
        }
    }

    private void combination(String name, JsonNode members, ObjectNode to) {
        if (!members.isArray() || members.isEmpty()) {
            return;
        }
        ArrayNode converted = to.putArray(name);
        for (JsonNode member : members) {
            ObjectNode schema = schema(member);
            // Zod closes both sides of an intersection, which then refuse each other's properties.
            if (name.equals("allOf") && members.size() > 1 && isFalse(schema.path("additionalProperties"))) {
                schema.remove("additionalProperties");
            }
            converted.add(schema);
        }
    }

    private void reference(String address, ObjectNode to) {
        JsonNode target = resolve(address);
        if (!target.isObject()) {
            hasUncheckedPart = true;
            return;
        }
        if (!names.containsKey(target)) {
            String name = UNFIT_FOR_A_NAME.matcher(lastPart(address)).replaceAll("_");
            while (name.isEmpty() || definitions.has(name)) {
                name += "_" + names.size();
            }
            names.put(target, name);
            definitions.putObject(name);
            unconverted.add(target);
        }
        to.put("$ref", "#/$defs/" + names.get(target));
    }

    /** The missing node for an address outside the schema, which is never fetched. */
    private JsonNode resolve(String address) {
        int hash = address.contains("#") ? address.indexOf('#') : address.length();
        JsonNode document = hash == 0 ? source : named("$id", address.substring(0, hash));
        String fragment = URLDecoder.decode(
                address.substring(Math.min(hash + 1, address.length()))
                        .replaceAll("%(?!\\p{XDigit}{2})", "%25")
                        .replace("+", "%2B"),
                StandardCharsets.UTF_8);
        if (!fragment.isEmpty() && !fragment.startsWith("/")) {
            return firstObject(Stream.of(
                    named("$anchor", fragment), named("$dynamicAnchor", fragment), named("$id", "#" + fragment)));
        }
        JsonNode target = document.at(fragment);
        // A model's schema that is pasted into a property keeps its own $defs, and still refers to them from the root.
        return target.isMissingNode()
                ? firstObject(document.findParents("$defs").stream().map(pasted -> pasted.at(fragment)))
                : target;
    }

    private JsonNode named(String keyword, String name) {
        return firstObject(source.findParents(keyword).stream()
                .filter(schema -> name.equals(schema.path(keyword).textValue())));
    }

    private static JsonNode firstObject(Stream<JsonNode> nodes) {
        return nodes.filter(JsonNode::isObject).findFirst().orElse(MissingNode.getInstance());
    }

    private static String lastPart(String address) {
        return address.equals("#")
                ? "root"
                : address.substring(Math.max(address.lastIndexOf('/'), address.lastIndexOf('#')) + 1);
    }

    private static boolean hasUsablePattern(Map.Entry<String, JsonNode> byPattern) {
        return Patterns.compile(byPattern.getKey()).isPresent();
    }

    private static boolean isType(JsonNode name) {
        return name.isTextual() && TYPES.contains(name.textValue());
    }

    private static boolean isListOfStrings(JsonNode value) {
        return value.isArray() && value.valueStream().allMatch(JsonNode::isTextual);
    }

    private static boolean isFalse(JsonNode value) {
        return value.isBoolean() && !value.booleanValue();
    }
}
