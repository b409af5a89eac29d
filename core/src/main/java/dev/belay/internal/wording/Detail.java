package dev.belay.internal.wording;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.belay.TaskReport;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One argument, or one part of a nested one, under a name that the user can read.
 *
 * @param values one scalar, the scalars of a list, or none for a null or an empty list
 */
record Detail(String name, List<JsonNode> values) {
    /** Any other name may be a map's key, which is the model's text, and is shown as a value is. */
    private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z][A-Za-z0-9_]{0,39}");

    /** All of a call's arguments, in order. */
    static List<Detail> of(TaskReport.Entry entry, MessageBundle messages) {
        List<Detail> details = new ArrayList<>();
        ArgumentText.parse(entry.arguments().orElse(null))
                .forEachEntry((name, value) -> add(nameOf(name, messages), value, messages, details));
        return details;
    }

    private static void add(String name, JsonNode value, MessageBundle messages, List<Detail> details) {
        if (value.isObject() && !value.isEmpty()) {
            value.forEachEntry((part, each) -> add(name + " / " + nameOf(part, messages), each, messages, details));
        } else if (value.valueStream().anyMatch(each -> each.isContainerNode() || each.isNull())) {
            for (int i = 0; i < value.size(); i++) {
                add(name + " " + (i + 1), value.get(i), messages, details);
            }
        } else {
            boolean single = value.isValueNode() && !value.isNull();
            details.add(new Detail(
                    name, single ? List.of(value) : value.valueStream().toList()));
        }
    }

    private static String nameOf(String property, MessageBundle messages) {
        return messages.argumentName(property)
                .orElseGet(() -> IDENTIFIER.matcher(property).matches()
                        ? ArgumentText.asWords(property)
                        : ArgumentText.whole(TextNode.valueOf(property), messages));
    }
}
