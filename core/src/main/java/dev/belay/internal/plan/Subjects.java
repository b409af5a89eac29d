package dev.belay.internal.plan;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a call acts on: the values of its {@code @Subject}s. Two of these are equal only if the values are exactly the same.
 *
 * @param values by the subject's name. One that is absent or masked is blank, and so could be anything.
 */
public record Subjects(Map<String, List<String>> values) {
    public static final Subjects NONE = new Subjects(Map.of());

    /** The arguments are a JSON object, or null if they cannot be read. */
    public static Subjects of(List<String> paths, @Nullable String arguments) {
        if (paths.isEmpty() || arguments == null) {
            return NONE;
        }
        try {
            JsonNode root = SentArguments.JSON.readTree(arguments);
            Map<String, List<String>> values = new HashMap<>();
            for (String path : paths) {
                String name = path.substring(path.lastIndexOf('.') + 1);
                find(root, path)
                        .map(Subjects::text)
                        .forEach(values.computeIfAbsent(name, unused -> new ArrayList<>())::add);
            }
            return new Subjects(values);
        } catch (JsonProcessingException decryptedWithAWrongKey) {
            return NONE;
        }
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    /** Whether the two share a subject's name, and no value of a shared subject could name the same thing in both. */
    public boolean areIndependentOf(Subjects other) {
        List<String> shared =
                values.keySet().stream().filter(other.values::containsKey).toList();
        return !shared.isEmpty() && shared.stream().noneMatch(name -> anyMatch(loose(name), other.loose(name)));
    }

    /** Whether the two certainly name the same things: they are equal, and no value is blank. */
    boolean areSameAs(Subjects other) {
        return equals(other) && areAllKnown();
    }

    /** Whether there is a value, and none is blank. */
    public boolean areAllKnown() {
        return !isEmpty()
                && values.keySet().stream()
                        .flatMap(name -> loose(name).stream())
                        .noneMatch(value -> value.runs().isEmpty());
    }

    /** Whether the two are the same but for case, spaces and punctuation, and no value is blank. */
    public boolean areSpeltLike(Subjects other) {
        return areAllKnown()
                && values.keySet().equals(other.values.keySet())
                && values.keySet().stream().allMatch(name -> loose(name).equals(other.loose(name)));
    }

    private List<LooseText> loose(String name) {
        return values.getOrDefault(name, List.of()).stream().map(LooseText::of).toList();
    }

    private static boolean anyMatch(List<LooseText> some, List<LooseText> others) {
        return some.stream().anyMatch(one -> others.stream().anyMatch(one::matches));
    }

    /** Finds at least one node, which may be missing. A property's own name may hold a dot. */
    private static Stream<JsonNode> find(JsonNode node, String path) {
        if (node.isArray() && !node.isEmpty()) {
            return node.valueStream().flatMap(element -> find(element, path));
        }
        if (path.isEmpty()) {
            return Stream.of(node);
        }
        int dot = path.indexOf('.');
        return dot < 0 || node.has(path)
                ? find(node.path(path), "")
                : find(node.path(path.substring(0, dot)), path.substring(dot + 1));
    }

    private static String text(JsonNode value) {
        if (value.isContainerNode()) {
            return value.valueStream().map(Subjects::text).collect(Collectors.joining(" "));
        }
        if (value.isFloatingPointNumber()) {
            return value.decimalValue().stripTrailingZeros().toPlainString();
        }
        return value.asText("");
    }
}
