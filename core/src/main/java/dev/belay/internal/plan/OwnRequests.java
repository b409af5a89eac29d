package dev.belay.internal.plan;

import dev.belay.internal.operation.StoredOperation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A task's own requests for approval that wait for a person. A task may make thousands, so a call does not read them all
 * again: it finds here the few that bear on it. {@link TaskState}'s lock guards it.
 */
final class OwnRequests {
    private final Set<TaskEntry> entries = new LinkedHashSet<>();
    private final Map<Subjects, Set<String>> idsBySubjects = new HashMap<>();
    private long lowestSequence = Long.MAX_VALUE;

    void add(TaskEntry entry, StoredOperation request) {
        entries.add(entry);
        lowestSequence = Math.min(lowestSequence, request.intent().sequence());
        if (!entry.action.subjects().isEmpty()) {
            idsBySubjects
                    .computeIfAbsent(entry.action.subjects(), unused -> new HashSet<>())
                    .add(request.id());
        }
    }

    void remove(TaskEntry entry) {
        if (entries.remove(entry)) {
            Optional.ofNullable(idsBySubjects.get(entry.action.subjects()))
                    .ifPresent(ids -> ids.remove(entry.operationId));
        }
    }

    boolean contains(TaskEntry entry) {
        return entries.contains(entry);
    }

    /** Oldest first. */
    Stream<TaskEntry> stream() {
        return entries.stream();
    }

    Set<String> about(Subjects subjects) {
        return Set.copyOf(idsBySubjects.getOrDefault(subjects, Set.of()));
    }

    /** No request has a lower sequence than this; empty if there are none. */
    OptionalLong lowestSequence() {
        return entries.isEmpty() ? OptionalLong.empty() : OptionalLong.of(lowestSequence);
    }
}
