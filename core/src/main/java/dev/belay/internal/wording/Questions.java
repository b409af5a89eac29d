package dev.belay.internal.wording;

import dev.belay.Caller;
import dev.belay.TaskReport;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Asks the user to confirm actions. What they agree to is what runs, so every argument is shown, and none is cut. */
public final class Questions {
    private Questions() {}

    /** Empty if there is nothing to ask. */
    public static String about(List<TaskReport.Entry> entries, Caller caller) {
        if (entries.isEmpty()) {
            return "";
        }
        MessageBundle messages = MessageBundle.of(caller);
        StringJoiner paragraphs = new StringJoiner("\n\n");
        entries.forEach(entry -> paragraphs.add(question(entry, messages)));
        return paragraphs
                .add(messages.get(entries.size() == 1 ? "question.one" : "question.several"))
                .toString();
    }

    private static String question(TaskReport.Entry entry, MessageBundle messages) {
        StringJoiner lines = new StringJoiner("\n");
        lines.add(messages.get("question.heading", Map.of("action", entry.label())));
        for (Detail detail : Detail.of(entry, messages)) {
            String value = detail.values().isEmpty()
                    ? messages.get("value.none")
                    : detail.values().stream()
                            .map(each -> ArgumentText.whole(each, messages))
                            .collect(Collectors.joining(", "));
            String line = messages.get("detail", Map.of("name", detail.name(), "value", value));
            lines.add(messages.get("question.line", Map.of("detail", line)));
        }
        return lines.toString();
    }
}
