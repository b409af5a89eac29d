package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** JSON text to trees and back, with nothing rounded or lost on the way. */
public final class Json {
    public static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    /** For text that Belay wrote itself, perhaps under other limits than today's. */
    public static final StreamReadConstraints UNLIMITED = StreamReadConstraints.builder()
            .maxNestingDepth(Integer.MAX_VALUE)
            .maxNumberLength(Integer.MAX_VALUE)
            .maxStringLength(Integer.MAX_VALUE)
            .maxNameLength(Integer.MAX_VALUE)
            .build();

    private static final ObjectMapper TREES = exact(UNLIMITED).build();
    private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");

    private Json() {}

    /** A mapper that keeps every digit of a number, and refuses a tree that repeats a name. */
    public static JsonMapper.Builder exact(StreamReadConstraints constraints) {
        JsonFactory factory =
                JsonFactory.builder().streamReadConstraints(constraints).build();
        return JsonMapper.builder(factory)
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
                .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES);
    }

    public static JsonNode read(String trusted) throws JsonProcessingException {
        return TREES.readTree(trusted);
    }

    public static String write(JsonNode tree) throws JsonProcessingException {
        return storable(TREES.writeValueAsString(tree));
    }

    /** Escapes the halves of surrogate pairs that stand alone, which a database would turn into question marks. */
    public static String storable(String json) {
        // The pattern is slow, and few texts have any surrogate.
        if (json.chars().noneMatch(unit -> Character.isSurrogate((char) unit))) {
            return json;
        }
        return LONE_SURROGATE
                .matcher(json)
                .replaceAll(half ->
                        "\\\\u" + HexFormat.of().toHexDigits(half.group().charAt(0)));
    }
}
