package dev.belay.internal.attempt;

import dev.belay.Failure;
import dev.belay.FailureClass;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the threads that are stuck in each dependency past their deadline, so that one cannot use up all. Thread-safe. */
final class HungCalls {
    private static final Logger LOG = LoggerFactory.getLogger(HungCalls.class);

    private final int limit;
    private final Map<String, Integer> counts = new ConcurrentHashMap<>();

    HungCalls(int limit) {
        this.limit = limit;
    }

    void add(String dependency) {
        if (counts.merge(dependency, 1, Integer::sum) == limit) {
            LOG.warn(
                    "{} calls to {} are still running past their deadline, so new ones are refused. Give its client a timeout, or raise maxHungCalls.",
                    limit,
                    dependency);
        }
    }

    void remove(String dependency) {
        counts.computeIfPresent(dependency, (name, count) -> count == 1 ? null : count - 1);
    }

    void requireRoom(String dependency) throws AttemptRefused {
        if (counts.getOrDefault(dependency, 0) >= limit) {
            throw new AttemptRefused(
                    Failure.notApplied(FailureClass.TRANSIENT),
                    "Not sent: too many earlier calls to " + dependency + " are still running past their deadline.");
        }
    }
}
