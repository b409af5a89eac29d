package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.belay.internal.arguments.json.Json;
import java.util.Map;

/** JSON that is passed on as it is: an {@code Object}, a {@code JsonNode}, or all that a tool with no Java signature takes. */
public record AnyShape(ObjectMapper mapper) implements Shape {
    @Override
    public String expected() {
        return "as the schema describes it";
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, InputCheck input) {
        if (sent.isBigDecimal() || sent.isBigInteger()) {
            return input.isTooLong(sent.decimalValue(), at) ? Json.NODES.nullNode() : sent;
        }
        if (sent.isContainerNode() && input.isTooDeep(at)) {
            return Json.NODES.nullNode();
        }
        if (sent instanceof ArrayNode list) {
            for (int i = 0; i < list.size(); i++) {
                list.set(i, accept(list.get(i), at.element(i), input));
            }
        }
        for (Map.Entry<String, JsonNode> entry : sent.properties()) {
            entry.setValue(accept(entry.getValue(), at.key(entry.getKey()), input));
        }
        return sent;
    }

    @Override
    public JsonNode describe(Object value) {
        return mapper.valueToTree(value);
    }

    @Override
    public void signature(Signature out) {
        out.add("Json");
    }

    @Override
    public boolean isTransparent() {
        return false;
    }
}
