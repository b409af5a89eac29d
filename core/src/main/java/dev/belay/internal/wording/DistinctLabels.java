package dev.belay.internal.wording;

import dev.belay.Caller;
import dev.belay.TaskReport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tells apart actions that have the same label, such as two emails: by an argument in which they differ, or else by number. */
final class DistinctLabels {
    private static final int MOST_DETAILS = 2;
    private static final int LONGEST_NAME = 60;

    private DistinctLabels() {}

    static List<String> of(List<TaskReport.Entry> entries, Caller caller) {
        MessageBundle messages = MessageBundle.of(caller);
        List<String> labels = new ArrayList<>(
                entries.stream().map(entry -> labelOf(entry, caller)).toList());
        for (int round = 0; round < MOST_DETAILS; round++) {
            for (List<Integer> alike : positionsOfEqual(labels)) {
                List<String> details = firstDifference(alike.stream()
                        .map(i -> briefDetails(entries.get(i), messages))
                        .toList());
                for (int n = 0; n < details.size(); n++) {
                    extend(labels, alike.get(n), details.get(n), messages);
                }
            }
        }
        for (List<Integer> alike : positionsOfEqual(labels)) {
            for (int n = 0; n < alike.size(); n++) {
                extend(labels, alike.get(n), messages.get("action.number", Map.of("number", "" + (n + 1))), messages);
            }
        }
        return labels;
    }

    /** An entry that was given no label has its tool's name, which is not for a user to read. */
    private static String labelOf(TaskReport.Entry entry, Caller caller) {
        String tool = entry.outcome().tool().orElse("");
        return entry.label().equals(tool) ? Labels.of(tool, "", null, caller) : entry.label();
    }

    private static List<List<Integer>> positionsOfEqual(List<String> labels) {
        return IntStream.range(0, labels.size()).boxed().collect(Collectors.groupingBy(labels::get)).values().stream()
                .filter(positions -> positions.size() > 1)
                .toList();
    }

    /** Each detail as it would be shown, by its name. */
    private static Map<String, String> briefDetails(TaskReport.Entry entry, MessageBundle messages) {
        Map<String, String> shown = new LinkedHashMap<>();
        for (Detail detail : Detail.of(entry, messages)) {
            if (!detail.values().isEmpty() && detail.name().length() <= LONGEST_NAME) {
                String value = ArgumentText.brief(detail.values(), false, messages);
                shown.put(detail.name(), messages.get("detail", Map.of("name", detail.name(), "value", value)));
            }
        }
        return shown;
    }

    /** For each call, the first detail that is not the same in all of them; no list if there is none. */
    private static List<String> firstDifference(List<Map<String, String>> calls) {
        return calls.stream()
                .flatMap(call -> call.keySet().stream())
                .distinct()
                .map(name ->
                        calls.stream().map(call -> call.getOrDefault(name, "")).toList())
                .filter(details -> Set.copyOf(details).size() > 1)
                .findFirst()
                .orElse(List.of());
    }

    private static void extend(List<String> labels, int position, String detail, MessageBundle messages) {
        if (!detail.isEmpty()) {
            labels.set(
                    position,
                    messages.get("action.detailed", Map.of("action", labels.get(position), "detail", detail)));
        }
    }
}
