package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.Map;

/** JSON that is passed on as it is: to a tool with no Java signature. */
final class AnyShape implements Shape {
    private final ObjectMapper mapper;

    AnyShape(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    @Override
    public String expected() {
        return "as the schema describes it";
    }

    @Override
    public JsonNode accept(JsonNode sent, Place at, Reading reading) {
        if (sent.isBigDecimal() || sent.isBigInteger()) {
            return reading.isTooLong(sent.decimalValue(), at) ? Json.NODES.nullNode() : sent;
        }
        if (sent.isContainerNode() && reading.isTooDeep(at)) {
            return Json.NODES.nullNode();
        }
        if (sent instanceof ArrayNode list) {
            for (int i = 0; i < list.size(); i++) {
                list.set(i, accept(list.get(i), at.element(i), reading));
            }
        }
        for (Map.Entry<String, JsonNode> entry : sent.properties()) {
            entry.setValue(accept(entry.getValue(), at.key(entry.getKey()), reading));
        }
        return sent;
    }

    @Override
    public JsonNode describe(Object value) {
        return mapper.valueToTree(value);
    }

    @Override
    public void canonical(JsonNode clean, Canonical out) {
        switch (clean.getNodeType()) {
            case OBJECT -> out.object(clean, name -> this, name -> true);
            case ARRAY -> out.list(clean, this);
            case NUMBER -> out.number(clean.decimalValue());
            case BOOLEAN -> out.literal(clean.asText());
            default -> out.string(clean.asText());
        }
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
