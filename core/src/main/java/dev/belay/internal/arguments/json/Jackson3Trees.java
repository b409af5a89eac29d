package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import dev.belay.internal.Foreign;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets Jackson 2 write and read a {@code JsonNode} of Jackson 3, which it would take for a bean. */
public final class Jackson3Trees {
    private static final String DATABIND = "tools.jackson.databind.";

    private Jackson3Trees() {}

    public static boolean isTree(Class<?> type) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .anyMatch(each -> each.getName().equals(DATABIND + "JsonNode"));
    }

    /** Goes node by node, so that an object that was put into the tree is masked like any other. */
    static final class Writer extends JsonSerializer<Object> {
        @Override
        public void serialize(Object value, JsonGenerator out, SerializerProvider provider) throws IOException {
            Foreign node = new Foreign(value);
            switch (node.call("getNodeType").text()) {
                case "OBJECT" -> {
                    out.writeStartObject();
                    for (Object property : node.call("properties").as(Set.class).orElseThrow()) {
                        Map.Entry<?, ?> entry = (Map.Entry<?, ?>) property;
                        out.writeFieldName((String) entry.getKey());
                        serialize(entry.getValue(), out, provider);
                    }
                    out.writeEndObject();
                }
                case "ARRAY" -> {
                    out.writeStartArray();
                    for (Object element : (Iterable<?>) value) {
                        serialize(element, out, provider);
                    }
                    out.writeEndArray();
                }
                case "POJO" ->
                    provider.defaultSerializeValue(node.call("getPojo").value(), out);
                default -> provider.defaultSerializeValue(Json.read(value.toString()), out);
            }
        }
    }

    static final class Reader extends JsonDeserializer<Object> {
        private final Class<?> type;

        Reader(Class<?> type) {
            this.type = type;
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            Object tree = parse(Json.write(context.readTree(parser)));
            return type.isInstance(tree) ? tree : context.handleUnexpectedToken(type, parser);
        }

        private Object parse(String json) throws IOException {
            try {
                Class<?> feature = load("DeserializationFeature");
                Object mapper = load("json.JsonMapper").getMethod("shared").invoke(null);
                Object exact = load("ObjectMapper")
                        .getMethod("reader", feature)
                        .invoke(
                                mapper,
                                feature.getField("USE_BIG_DECIMAL_FOR_FLOATS").get(null));
                return load("ObjectReader").getMethod("readTree", String.class).invoke(exact, json);
            } catch (ReflectiveOperationException e) {
                throw new IOException("Jackson 3 could not read the tree", e);
            }
        }

        private Class<?> load(String name) throws ClassNotFoundException {
            return Class.forName(DATABIND + name, true, type.getClassLoader());
        }
    }
}
