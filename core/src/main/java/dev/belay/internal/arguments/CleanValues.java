package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.json.Secrets;
import dev.belay.internal.arguments.shape.ListShape;
import dev.belay.internal.arguments.shape.MapShape;
import dev.belay.internal.arguments.shape.ObjectShape;
import dev.belay.internal.arguments.shape.Shape;
import dev.belay.internal.arguments.shape.UnionShape;
import dev.belay.internal.arguments.shape.WrapperShape;

/** Makes changed copies of clean JSON. */
final class CleanValues {
    private CleanValues() {}

    /** The value with a mask in place of each sensitive part. */
    static JsonNode masked(Shape shape, JsonNode clean, boolean sensitive) {
        if (clean.isNull()) {
            return clean;
        } else if (sensitive || (shape instanceof MapShape map && map.key().hasSecret())) {
            return Json.NODES.textNode(Secrets.MASK);
        } else if (shape instanceof WrapperShape wrapper) {
            return masked(wrapper.content().shape(), clean, wrapper.hasSecret());
        } else if (shape instanceof UnionShape union) {
            return masked(union.variantOf(clean), clean, false);
        } else if (shape instanceof ListShape list) {
            return Json.NODES
                    .arrayNode()
                    .addAll(clean.valueStream()
                            .map(each -> masked(list.element(), each, false))
                            .toList());
        }
        ObjectNode copy = Json.NODES.objectNode();
        if (shape instanceof MapShape map) {
            clean.forEachEntry((name, value) -> copy.set(name, masked(map.value(), value, false)));
        } else if (shape instanceof ObjectShape object) {
            clean.forEachEntry((name, value) -> copy.set(
                    name,
                    masked(
                            object.property(name).shape(),
                            value,
                            object.property(name).sensitive())));
        } else {
            return clean;
        }
        return copy;
    }

    /** The value with no null in a parameter, a record or a bean, and if asked with none in an object of raw JSON. */
    static JsonNode withoutNullProperties(Shape shape, JsonNode clean, boolean inRawJsonToo) {
        JsonNode copy = clean.deepCopy();
        drop(shape, copy, inRawJsonToo);
        return copy;
    }

    private static void drop(Shape shape, JsonNode value, boolean inRawJsonToo) {
        if (!value.isContainerNode()) {
            return;
        }
        if (shape instanceof WrapperShape wrapper) {
            drop(wrapper.content().shape(), value, inRawJsonToo);
        } else if (shape instanceof UnionShape union) {
            drop(union.variantOf(value), value, inRawJsonToo);
        } else if (shape instanceof ListShape list) {
            value.forEach(each -> drop(list.element(), each, inRawJsonToo));
        } else if (shape instanceof MapShape map) {
            value.forEach(each -> drop(map.value(), each, inRawJsonToo));
        } else if (shape instanceof ObjectShape object) {
            object.dropNulls((ObjectNode) value);
            value.properties()
                    .forEach(each -> drop(object.property(each.getKey()).shape(), each.getValue(), inRawJsonToo));
        } else if (inRawJsonToo) {
            value.properties().removeIf(each -> each.getValue().isNull());
            value.forEach(each -> drop(shape, each, true));
        }
    }
}
