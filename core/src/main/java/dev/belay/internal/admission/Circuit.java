package dev.belay.internal.admission;

import dev.belay.Breaker;
import dev.belay.DependencyHealth.BreakerState;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.internal.admission.sharing.Fleet;
import dev.belay.internal.admission.sharing.Replica;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One dependency's breaker. A change takes effect here at once, and reaches the fleet by compare-and-set: if another
 * worker changed the state first, theirs stands. That is how only one worker wins a probe.
 */
final class Circuit extends Replica<Circuit.State> {
    static final String KIND = "circuit";

    private static final Logger LOG = LoggerFactory.getLogger("dev.belay.admission");

    /** Every attempt, including the failures that the breaker does not count. */
    final RecentAttempts attempts;

    private final Breaker settings;
    private final Fleet fleet;
    private final TimeSource time;
    private final RandomGenerator random;

    private volatile State state = State.CLOSED;
    private State lastShared = State.CLOSED;

    /**
     * Null while the circuit is open. Each closing starts a new period, so that a late failure from before cannot open
     * it again.
     */
    private volatile @Nullable ClosedPeriod closedPeriod;

    /**
     * Where a circuit stands.
     *
     * @param probeAt when the next probe may go
     * @param probe the id of the probe under way, or empty
     * @param probeUntil when that probe is given up for lost
     */
    record State(boolean open, long openedAt, int failedProbes, long probeAt, String probe, long probeUntil) {
        static final State CLOSED = new State(false, 0, 0, 0, "", 0);

        boolean admitsProbe(long now) {
            return open && now >= probeAt && now >= probeUntil;
        }

        State withProbe(String id, long until) {
            return new State(open, openedAt, failedProbes, probeAt, id, until);
        }
    }

    /** Where one request reports how it went. Only {@code TRANSIENT} failures are signs of ill health. */
    interface Reporter {
        void succeeded();

        void failed(Failure failure);

        /** The request is over, with a report or without. */
        default void ended() {}
    }

    Circuit(String dependency, Breaker settings, Fleet fleet, TimeSource time, RandomGenerator random) {
        super(new StateKey(dependency, null, KIND), State.class);
        this.settings = settings;
        this.fleet = fleet;
        this.time = time;
        this.random = random;
        this.attempts = new RecentAttempts(time);
        this.closedPeriod = new ClosedPeriod();
        if (settings.enabled()) {
            fleet.track(this);
        }
    }

    boolean isClosed() {
        return !state.open();
    }

    /** Whether a call could go now, as an ordinary attempt or as the probe. */
    boolean isPassable() {
        State seen = state;
        return !seen.open() || seen.admitsProbe(fleet.now());
    }

    /** The time to come back has jitter of its own, or everyone who was refused would return in the same instant. */
    Failure refusal() {
        long wait = Math.max(0, state.probeAt() - fleet.now())
                + 1
                + jitter((double) settings.delay().toNanos());
        return Failure.notApplied(FailureClass.CIRCUIT_OPEN).withRetryAfter(Duration.ofNanos(wait));
    }

    /** Lets a request through a closed circuit, or as the probe of an open one. Returns null if it must not go. */
    @Nullable
    Reporter acquire(CompletableFuture<?> cancelled, Supplier<Duration> maxWait) throws InterruptedException {
        ClosedPeriod closed = closedPeriod;
        if (closed != null) {
            return closed;
        }
        Probe probe = claimProbe();
        boolean won = false;
        if (probe != null) {
            try {
                CompletableFuture<?> synced = fleet.syncNow();
                if (!synced.isDone()) {
                    time.await(CompletableFuture.anyOf(synced, cancelled), maxWait.get());
                }
                won = synced.isDone() && state.probe().equals(probe.id);
            } finally {
                if (!won) {
                    probe.ended();
                }
            }
        }
        // The claim may have been lost to a worker that has already closed the circuit.
        return won ? probe : closedPeriod;
    }

    private synchronized @Nullable Probe claimProbe() {
        long now = fleet.now();
        if (!state.admitsProbe(now)) {
            return null;
        }
        Probe probe = new Probe();
        set(state.withProbe(probe.id, now + settings.probeTimeout().toNanos()));
        return probe;
    }

    BreakerState breakerState(long now) {
        State seen = state;
        if (!seen.open()) {
            return settings.enabled() ? BreakerState.CLOSED : BreakerState.OFF;
        }
        return now < seen.probeAt() ? BreakerState.OPEN : BreakerState.HALF_OPEN;
    }

    long probeAt() {
        return state.probeAt();
    }

    private State open(long openedAt, int failedProbes, Failure failure) {
        long delay = settings.delay().toNanos();
        long maxJitter = settings.maxJitter().toNanos();
        long asked = Math.min(failure.retryAfter().orElse(Duration.ZERO).toNanos(), maxJitter);
        long wait =
                Math.max(delay, asked) + jitter(Math.min((double) maxJitter, Math.scalb((double) delay, failedProbes)));
        return new State(true, openedAt, failedProbes, fleet.now() + wait, "", 0);
    }

    private long jitter(double nanos) {
        return (long) (random.nextDouble() * nanos);
    }

    private synchronized void change(UnaryOperator<State> transition) {
        State next = transition.apply(state);
        if (!next.equals(state)) {
            set(next);
            var unused = fleet.syncNow();
        }
    }

    private void set(State next) {
        if (next.open() != state.open()) {
            closedPeriod = next.open() ? null : new ClosedPeriod();
            if (next.open()) {
                LOG.warn("The circuit of {} is open: calls are refused until a probe succeeds", key.dependency());
            } else {
                LOG.info("The circuit of {} is closed again", key.dependency());
            }
        }
        state = next;
    }

    @Override
    protected synchronized @Nullable Update<State> pendingUpdate() {
        State expected = lastShared;
        State sent = state;
        if (sent.equals(expected)) {
            return null;
        }
        return new Update<>(
                shared -> shared.filter(theirs -> !theirs.equals(expected)).orElse(sent),
                merged -> adopt(merged, sent));
    }

    @Override
    protected synchronized void observe(State shared) {
        adopt(shared, lastShared);
    }

    /** Where the fleet agrees with what this worker expected, changes made here since then stay pending. */
    private synchronized void adopt(State shared, State expected) {
        lastShared = shared;
        if (!shared.equals(expected)) {
            set(shared);
        }
    }

    @Override
    protected long expiresAt(State shared) {
        return Math.max(fleet.now(), shared.probeAt()) + TimeUnit.DAYS.toNanos(1);
    }

    /** The ordinary requests of one closed period. */
    private final class ClosedPeriod implements Reporter {
        private final FailureCounter counter = new FailureCounter(settings);

        @Override
        public void succeeded() {
            counter.recordSuccess();
        }

        @Override
        public void failed(Failure failure) {
            if (settings.enabled() && failure.failureClass() == FailureClass.TRANSIENT && counter.recordFailure()) {
                change(current -> this == closedPeriod ? open(fleet.now(), 0, failure) : current);
            }
        }
    }

    /** The one request that tests an open circuit. Its report is ignored if the circuit has closed since. */
    private final class Probe implements Reporter {
        private final String id = UUID.randomUUID().toString();
        private final long openedAt = state.openedAt();

        @Override
        public void succeeded() {
            change(current -> isStillOpen(current) ? State.CLOSED : current);
        }

        @Override
        public void failed(Failure failure) {
            if (failure.failureClass() == FailureClass.TRANSIENT) {
                change(current -> isStillOpen(current) ? open(openedAt, current.failedProbes() + 1, failure) : current);
            } else {
                ended();
            }
        }

        /** A probe that showed nothing lets the next request be one. */
        @Override
        public void ended() {
            change(current -> current.probe().equals(id) ? current.withProbe("", 0) : current);
        }

        private boolean isStillOpen(State current) {
            return current.open() && current.openedAt() == openedAt;
        }
    }
}
