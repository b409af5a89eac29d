package dev.belay.internal.admission;

import dev.belay.DependencyHealth;
import dev.belay.Failure;
import dev.belay.internal.admission.sharing.Fleet;
import dev.belay.internal.admission.sharing.PostgresFleet;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.internal.settings.Settings;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Takes a request through its dependency's circuit and, if the dependency has limits, through its limiter. */
final class DefaultAdmission implements Admission {
    private final Settings settings;
    private final Fleet fleet;
    private final TimeSource time;
    private final RandomGenerator random;
    private final Map<String, Circuit> circuits = new ConcurrentHashMap<>();
    private final Map<String, DependencyLimiter> limiters = new ConcurrentHashMap<>();

    DefaultAdmission(Settings settings, @Nullable Database database, TimeSource time, RandomGenerator random) {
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
            shared.start(this::noticeRow, () -> limiters.values().forEach(DependencyLimiter::serve));
        }
    }

    @Override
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
                return new GrantedPermit(reporter, circuit.attempts, request);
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

    @Override
    public boolean admitsFreely(String dependency) {
        return !limiters.containsKey(dependency) && circuit(dependency).isClosed();
    }

    @Override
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
    private void noticeRow(String dependency, String kind) {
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

    /** A report counts even after the release, because the two can come from different threads. */
    private static final class GrantedPermit implements Permit {
        private final Circuit.Reporter circuit;
        private final RecentAttempts attempts;
        private final DependencyLimiter.@Nullable Request request;
        private final AtomicBoolean reported = new AtomicBoolean();

        GrantedPermit(Circuit.Reporter circuit, RecentAttempts attempts, DependencyLimiter.@Nullable Request request) {
            this.circuit = circuit;
            this.attempts = attempts;
            this.request = request;
        }

        @Override
        public void succeeded() {
            if (!reported.getAndSet(true)) {
                attempts.succeeded();
                circuit.succeeded();
            }
        }

        @Override
        public void failed(Failure failure) {
            if (!reported.getAndSet(true)) {
                if (request != null) {
                    request.failed(failure);
                }
                attempts.failed(failure);
                circuit.failed(failure);
            }
        }

        @Override
        public void usedTokens(long tokens) {
            if (request != null) {
                request.usedTokens(tokens);
            }
        }

        @Override
        public void release() {
            circuit.ended();
            if (request != null) {
                request.release(true);
            }
        }
    }
}
