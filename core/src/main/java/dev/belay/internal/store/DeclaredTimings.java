package dev.belay.internal.store;

import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Timing;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.ToolTimings;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds each tool's timings. A worker leaves those of its tools in the ledger as it starts, so a process that lacks a tool,
 * such as the command line, keeps to them instead of its own. Thread-safe.
 */
public final class DeclaredTimings {
    private static final Duration FRESH_FOR = Duration.ofSeconds(5);

    private final Ledger ledger;
    private final ToolTimings fallback;
    private final Map<String, ToolTimings> ownTools;
    private final Map<String, Cached> otherTools = new ConcurrentHashMap<>();

    private record Cached(ToolTimings timings, Instant freshUntil) {}

    /** The fallback serves a tool that no worker has declared. */
    public DeclaredTimings(Ledger ledger, ToolTimings fallback, Map<String, ToolTimings> ownTools) {
        if (fallback.get(Timing.RETENTION).compareTo(fallback.shortestRetention()) < 0) {
            throw new IllegalArgumentException(
                    "RETENTION must be at least " + fallback.shortestRetention()
                            + ", the longest of DECLINE, FENCE and DUPLICATE_WINDOW: until then a settled operation still prevents duplicates");
        }
        this.ledger = ledger;
        this.fallback = fallback;
        this.ownTools = Map.copyOf(ownTools);
        ledger.declare(ownTools);
    }

    public ToolTimings of(String tool) {
        ToolTimings own = ownTools.get(tool);
        if (own != null) {
            return own;
        }
        Cached cached = otherTools.get(tool);
        if (cached != null && ledger.now().isBefore(cached.freshUntil())) {
            return cached.timings();
        }
        Map<String, ToolTimings> all = new HashMap<>(ledger.declaredTimings());
        all.putIfAbsent(tool, fallback);
        Instant freshUntil = ledger.now().plus(FRESH_FOR);
        all.forEach((name, timings) -> otherTools.put(name, new Cached(timings, freshUntil)));
        return all.getOrDefault(tool, fallback);
    }

    /** The longest that any tool with a settled operation asks for, since a purge takes all tools' operations alike. */
    public Duration longestForSettled(Function<ToolTimings, Duration> measure) {
        Map<String, ToolTimings> all = new HashMap<>(ledger.declaredTimings());
        all.putAll(ownTools);
        OperationQuery settled = OperationQuery.all()
                .withStates(Stream.of(OperationState.values())
                        .filter(OperationState::isSettled)
                        .toArray(OperationState[]::new))
                .withLimit(1);
        return all.entrySet().stream()
                .filter(each -> ownTools.containsKey(each.getKey())
                        || !ledger.list(settled.withTool(each.getKey())).items().isEmpty())
                .map(each -> measure.apply(each.getValue()))
                .max(Comparator.naturalOrder())
                .orElse(measure.apply(fallback));
    }
}
