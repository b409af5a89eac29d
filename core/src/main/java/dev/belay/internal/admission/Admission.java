package dev.belay.internal.admission;

import dev.belay.Breaker;
import dev.belay.DependencyHealth;
import dev.belay.Failure;
import dev.belay.Limits;
import dev.belay.internal.admission.sharing.Fleet;
import dev.belay.internal.admission.sharing.PostgresFleet;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.internal.settings.Settings;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a request to a dependency may be sent now. It must pass the dependency's circuit and, if the
 * dependency has limits, its limiter. Thread-safe, and never throws.
 */
public final class Admission implements AutoCloseable {
    private final Settings settings;
    private final Fleet fleet;
    private final TimeSource time;
    private final RandomGenerator random;
    private final Map<String, Circuit> circuits = new ConcurrentHashMap<>();
    private final Map<String, DependencyLimiter> limiters = new ConcurrentHashMap<>();

    /**
     * What the application configured.
     *
     * @param defaultBreaker for a dependency with no breaker of its own
     * @param breakers by dependency
     * @param limits by dependency
     */
    public record Settings(Breaker defaultBreaker, Map<String, Breaker> breakers, Map<String, Limits> limits) {
        public Settings {
            breakers = Map.copyOf(breakers);
            limits = Map.copyOf(limits);
        }
    }

    /**
     * A request that is to be sent.
     *
     * @param dependency what will be called
     * @param retry whether it is a retry, a replay or a reconciliation, and not fresh traffic
     * @param tokens an estimate for a model call, else 0
     * @param maxWait the caller's time for waiting and for the request; at most half is spent in a queue
     * @param cancelled completes if the caller stops waiting
     */
    public record Demand(
            String dependency,
            @Nullable String tenant,
            boolean retry,
            long tokens,
            Duration maxWait,
            CompletableFuture<?> cancelled) {}

    /** A permit or a refusal. */
    public sealed interface Answer permits Permit, Refusal {}

    /** The failure is not applied, and {@code CIRCUIT_OPEN}, {@code RATE_LIMITED} or {@code CANCELLED}. */
    public record Refusal(Failure failure) implements Answer {}

    /**
     * State is shared through the ledger's database if that is PostgreSQL, and otherwise kept in memory.
     *
     * @param random must be thread-safe
     */
    public Admission(Settings settings, @Nullable Ledger ledger, TimeSource time, RandomGenerator random) {
        Database database = ledger == null ? null : ledger.sharedDatabase().orElse(null);
        this.settings = settings;
        this.fleet = database == null
                ? Fleet.local(time)
                : new PostgresFleet(database, !settings.limits().isEmpty(), time);
        this.time = time;
        this.random = random;
        settings.breakers().keySet().forEach(this::circuit);
        settings.limits().keySet().forEach(this::circuit);
        settings.limits()
                .forEach((name, limits) -> limiters.put(name, new DependencyLimiter(name, limits, fleet, time)));
        if (fleet instanceof PostgresFleet shared) {
            shared.start(this::onSharedRow, () -> limiters.values().forEach(DependencyLimiter::serve));
        }
    }

    /** Waits for a permit, for as long as the demand allows. */
    public Answer admit(Demand demand) {
        if (demand.cancelled().isDone()) {
            return new Refusal(DependencyLimiter.CANCELLED);
        }
        Circuit circuit = circuit(demand.dependency());
        if (!circuit.isPassable()) {
            return new Refusal(circuit.refusal());
        }
        DependencyLimiter limiter = limiters.get(demand.dependency());
        DependencyLimiter.Request request = limiter == null ? null : limiter.acquire(demand);
        if (request != null && request.refusal != null) {
            return new Refusal(request.refusal);
        }
        // The circuit may have opened during the wait. And a probe is claimed last, so that it never sits in a queue.
        Failure refusal;
        try {
            Supplier<Duration> maxWait =
                    request == null ? demand::maxWait : () -> Duration.ofNanos(request.waitLeft(fleet.now()));
            Circuit.Reporter reporter = circuit.acquire(demand.cancelled(), maxWait);
            if (reporter != null) {
                return new Permit(reporter, circuit.attempts, request);
            }
            refusal = circuit.refusal();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            refusal = DependencyLimiter.CANCELLED;
        }
        if (request != null) {
            request.release(false);
        }
        return new Refusal(refusal);
    }

    /** Whether the dependency has no limits and its circuit is closed, so that an unused permit would cost nothing. */
    public boolean admitsFreely(String dependency) {
        return !limiters.containsKey(dependency) && circuit(dependency).isClosed();
    }

    /** The dependencies that are configured, were called, or had their circuit opened by another worker, by name. */
    public List<DependencyHealth> health() {
        return circuits.keySet().stream().sorted().map(this::healthOf).toList();
    }

    @Override
    public void close() {
        limiters.values().forEach(DependencyLimiter::close);
        fleet.close();
    }

    private Circuit circuit(String dependency) {
        Circuit known = circuits.get(dependency);
        return known != null
                ? known
                : circuits.computeIfAbsent(
                        dependency,
                        name -> new Circuit(
                                name,
                                settings.breakers().getOrDefault(name, settings.defaultBreaker()),
                                fleet,
                                time,
                                random));
    }

    /** A worker must know of a circuit that another has opened, even before its own first call. */
    private void onSharedRow(String dependency, String kind) {
        if (kind.equals(Circuit.KIND)) {
            circuit(dependency);
        }
    }

    private DependencyHealth healthOf(String dependency) {
        Circuit circuit = circuit(dependency);
        Optional<DependencyLimiter> limiter = Optional.ofNullable(limiters.get(dependency));
        long now = fleet.now();
        return new DependencyHealth(
                dependency,
                circuit.breakerState(now),
                ifAhead(circuit.probeAt() - now),
                limiter.flatMap(each -> ifAhead(each.pausedUntil() - now)),
                Optional.ofNullable(settings.limits().get(dependency)),
                limiter.map(each -> each.usage(now)).orElse(new DependencyHealth.Usage(0, 0, 0, 0)),
                fleet.mode() == Fleet.Mode.CONNECTED,
                circuit.attempts.read());
    }

    private Optional<Instant> ifAhead(long nanos) {
        return nanos > 0 ? Optional.of(time.instant().plusNanos(nanos)) : Optional.empty();
    }

    /**
     * Permission to send one request. Only the first report of how it went counts, and it counts even after the
     * release, since the two can come from different threads. With no report, the request says nothing about the
     * dependency's health.
     */
    public static final class Permit implements Answer {
        private final Circuit.Reporter circuit;
        private final RecentAttempts attempts;
        private final DependencyLimiter.@Nullable Request request;
        private final AtomicBoolean reported = new AtomicBoolean();

        private Permit(Circuit.Reporter circuit, RecentAttempts attempts, DependencyLimiter.@Nullable Request request) {
            this.circuit = circuit;
            this.attempts = attempts;
            this.request = request;
        }

        public void succeeded() {
            if (!reported.getAndSet(true)) {
                attempts.succeeded();
                circuit.succeeded();
            }
        }

        /** Admission itself decides which failures are signs of ill health. */
        public void failed(Failure failure) {
            if (!reported.getAndSet(true)) {
                if (request != null) {
                    request.failed(failure);
                }
                attempts.failed(failure);
                circuit.failed(failure);
            }
        }

        /** Corrects the demand's estimate. */
        public void usedTokens(long tokens) {
            if (request != null) {
                request.usedTokens(tokens);
            }
        }

        /** Ends the request, which may be long after a missed deadline was reported. Harmless to repeat. */
        public void release() {
            circuit.ended();
            if (request != null) {
                request.release(true);
            }
        }
    }
}
