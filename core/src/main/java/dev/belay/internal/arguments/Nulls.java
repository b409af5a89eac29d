package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Takes the nulls of objects' properties out of clean JSON. A null in a list or a map stays. */
final class Nulls {
    private Nulls() {}

    /** A copy with no null in a parameter, a record or a bean. */
    static JsonNode droppedFromObjects(Shape shape, JsonNode clean) {
        JsonNode copy = clean.deepCopy();
        drop(shape, copy, false);
        return copy;
    }

    /** A copy with none in the objects of raw JSON either. */
    static JsonNode droppedFromRawJsonToo(Shape shape, JsonNode clean) {
        JsonNode copy = clean.deepCopy();
        drop(shape, copy, true);
        return copy;
    }

    private static void drop(Shape shape, JsonNode value, boolean raw) {
        if (!value.isContainerNode()) {
            return;
        }
        if (shape instanceof WrapperShape wrapper) {
            drop(wrapper.content().shape(), value, raw);
        } else if (shape instanceof UnionShape union) {
            drop(union.variantOf(value), value, raw);
        } else if (shape instanceof ListShape list) {
            value.forEach(each -> drop(list.element(), each, raw));
        } else if (shape instanceof MapShape map) {
            value.forEach(each -> drop(map.value(), each, raw));
        } else if (shape instanceof ObjectShape object) {
            object.dropNulls((ObjectNode) value);
            value.properties()
                    .forEach(each -> drop(object.property(each.getKey()).shape(), each.getValue(), raw));
        } else if (raw) {
            value.properties().removeIf(each -> each.getValue().isNull());
            value.forEach(each -> drop(shape, each, true));
        }
    }
}
