package dev.belay.admission;

import dev.belay.Attempt;
import dev.belay.ToolFailure;
import dev.belay.annotations.ReadOnly;
import dev.langchain4j.agent.tool.Tool;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** A dependency that fails on command, and counts what reaches it. */
class CountingService {
    private final InstantSource clock;
    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
    private final AtomicInteger inside = new AtomicInteger();
    private final AtomicInteger mostInside = new AtomicInteger();

    /** Lets every call with the id "hold" return. */
    final CompletableFuture<Boolean> letGo = new CompletableFuture<>();

    record Arrival(String tenant, Instant at) {}

    CountingService(InstantSource clock) {
        this.clock = clock;
    }

    @Tool("Look up a product")
    @ReadOnly(dependency = "shop")
    String find(String id, Attempt attempt) {
        arrivals.add(new Arrival(attempt.caller().tenant().orElse(""), clock.instant()));
        mostInside.accumulateAndGet(inside.incrementAndGet(), Math::max);
        try {
            return answer(id);
        } finally {
            inside.decrementAndGet();
        }
    }

    @Tool("Count the stock of a product")
    @ReadOnly(dependency = "shop")
    String stock(String id, Attempt attempt) {
        return find(id, attempt);
    }

    @Tool("Look up the weather")
    @ReadOnly
    String weather(String id) {
        return answer(id);
    }

    private String answer(String id) {
        return switch (id) {
            case "down" -> throw ToolFailure.http(503, Map.of(), "");
            case "rejected" -> throw ToolFailure.rejected("No such product");
            case "denied" -> throw ToolFailure.http(403, Map.of(), "");
            case "throttled" -> throw ToolFailure.http(429, Map.of(), "");
            case "wait-10" -> throw ToolFailure.http(429, Map.of("Retry-After", List.of("10")), "");
            case "wait-a-day" -> throw ToolFailure.http(429, Map.of("Retry-After", List.of("86400")), "");
            case "hold" -> letGo.join().toString();
            default -> id;
        };
    }

    List<Arrival> arrivals() {
        return List.copyOf(arrivals);
    }

    int requests() {
        return arrivals.size();
    }

    int mostInside() {
        return mostInside.get();
    }
}
