package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.internal.arguments.json.Json;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One of a fixed set of names, in any letter case: an enum, a boolean, or the discriminator of a sealed type. */
public final class ChoiceShape implements Shape {
    public static final ChoiceShape BOOLEAN = new ChoiceShape(
            "Boolean",
            new TreeMap<>(Map.of(true, Json.NODES.booleanNode(true), false, Json.NODES.booleanNode(false))),
            Map.of());

    private final String kind;
    private final String expected;
    private final Map<?, JsonNode> byValue;
    private final Map<String, JsonNode> byName = new HashMap<>();
    private final Map<String, Set<JsonNode>> byNameInAnyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Takes each Java value with its JSON, and the other names that are accepted but not advertised. */
    public ChoiceShape(String kind, Map<?, JsonNode> byValue, Map<String, JsonNode> aliases) {
        this.kind = kind;
        this.byValue = byValue;
        this.expected =
                byValue.values().stream().map(JsonNode::toString).collect(Collectors.joining(", ", "one of ", ""));
        byName.putAll(aliases);
        byValue.values().forEach(choice -> byName.put(choice.asText(), choice));
        byName.forEach((name, choice) ->
                byNameInAnyCase.computeIfAbsent(name, unused -> new HashSet<>()).add(choice));
    }

    public static ChoiceShape ofNames(Collection<String> names, Map<String, JsonNode> aliases) {
        Map<String, JsonNode> choices = new LinkedHashMap<>();
        names.forEach(name -> choices.put(name, Json.NODES.textNode(name)));
        return new ChoiceShape("Name", choices, aliases);
    }

    @Override
    public String expected() {
        return expected;
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, InputCheck input) {
        if (!sent.isValueNode()) {
            return input.mismatch(this, at);
        }
        JsonNode exact = byName.get(sent.asText());
        if (exact != null) {
            return exact;
        }
        Set<JsonNode> alike = byNameInAnyCase.getOrDefault(sent.asText().strip(), Set.of());
        return alike.size() == 1 ? alike.iterator().next() : input.mismatch(this, at);
    }

    @Override
    public boolean isClean(JsonToken token, JsonParser parser, InputCheck input) throws IOException {
        if (this == BOOLEAN) {
            return token.isBoolean();
        }
        JsonNode choice = token == JsonToken.VALUE_STRING ? byName.get(parser.getText()) : null;
        return choice != null && parser.getText().equals(choice.textValue());
    }

    @Override
    public JsonNode describe(Object value) {
        return Objects.requireNonNull(byValue.get(value));
    }

    /** Leaves the names out, so that stored calls survive a new constant. One that is gone fails to bind. */
    @Override
    public void signature(Signature out) {
        out.add(kind);
    }
}
