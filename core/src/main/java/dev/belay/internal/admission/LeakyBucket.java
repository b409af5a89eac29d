package dev.belay.internal.admission;

import dev.belay.Limits.Rate;
import dev.belay.internal.admission.sharing.Fleet;
import dev.belay.internal.admission.sharing.Fleet.Mode;
import dev.belay.internal.admission.sharing.Replica;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A leaky bucket: use fills it, time drains it, and a request may go while there is room for one unit.
 *
 * <p>Failsafe's limiter cannot take its place, even on one node. It takes no permit back, so an estimate of tokens could
 * not be corrected. It cannot tell a wait without booking it, so a call that one cap refuses would still be charged to the
 * others. Its smooth form has no burst, its bursty form lets two periods' worth go at once where they meet, and its clock
 * cannot be replaced.
 *
 * <p>Where workers share the bucket, each may use a small amount, its {@linkplain #batch batch}, before it tells the
 * others. The answer to that report is the shared level, and the worker waits if that is too high. So together they
 * exceed the rate by at most one batch each, and make up for that afterwards.
 */
final class LeakyBucket extends Replica<LeakyBucket.Level> {
    /** The shared clock's resolution. Waiting this much longer also absorbs rounding. */
    private static final long TICK = 1000;

    private static final double LONGEST_DELAY = TimeUnit.DAYS.toNanos(36_500);

    private final Rate rate;
    private final Fleet fleet;
    private final double period;
    private final double perNano;

    private Level level = Level.EMPTY;
    private double unreportedUse;
    private double unreportedRefunds;

    /** A worker that was told to wait keeps its turn, however much the others spend meanwhile. */
    private boolean awaitingTurn;

    /**
     * The bucket at one time.
     *
     * @param average use over about the last period
     */
    record Level(double filled, double average, long at) {
        static final Level EMPTY = new Level(0, 0, 0);
    }

    LeakyBucket(StateKey key, Rate rate, Fleet fleet) {
        super(key, Level.class);
        this.rate = rate;
        this.fleet = fleet;
        this.period = (double) rate.period().toNanos();
        this.perNano = rate.amount() / period;
        if (key.tenant() == null) {
            fleet.track(this);
        }
    }

    boolean canEverAllow(long amount) {
        return amount <= Math.max(rate.amount(), rate.burst());
    }

    /** How long until there is room, in nanoseconds. */
    synchronized long delay(long now) {
        double excess = filled(level, now) - (double) (rate.burst() - 1);
        if (excess <= 0) {
            return 0;
        }
        awaitingTurn = true;
        return (long) Math.min(excess / perNano, LONGEST_DELAY) + TICK;
    }

    /** Whether any of this worker's batch is left. If not, a report is on its way. */
    synchronized boolean hasBatchLeft() {
        if (fleet.mode() != Mode.CONNECTED || unreportedUse < batch()) {
            return true;
        }
        report();
        return false;
    }

    /** Charges an amount, or refunds a negative one. */
    synchronized void add(double amount, long now) {
        Mode mode = fleet.mode();
        level = plus(level, mode == Mode.CUT_OFF ? amount * fleet.workers() : amount, now);
        if (mode == Mode.LOCAL) {
            return;
        }
        if (mode == Mode.CUT_OFF) {
            // Older use has drained by now, and reporting a whole outage's worth would stall the fleet.
            unreportedUse = Math.min(unreportedUse, (double) rate.burst());
            unreportedRefunds = 0;
        }
        if (amount > 0) {
            unreportedUse += amount;
            awaitingTurn = false;
        } else {
            unreportedRefunds -= amount;
        }
        report();
    }

    synchronized boolean isDrained(long now) {
        return filled(level, now) == 0 && unreportedUse == 0;
    }

    synchronized long average(long now) {
        return Math.round(plus(level, 0, now).average());
    }

    /** A fifth of the period's amount, or a second's worth if that is less, split among the workers. */
    private double batch() {
        return perNano * Math.min(period / 5, 1e9) / fleet.workers();
    }

    /** Syncs at half a batch, so that the answer is usually back before anyone has to wait for it. */
    private void report() {
        fleet.track(this);
        if (unreportedUse >= batch() / 2) {
            var unused = fleet.syncNow();
        }
    }

    private double filled(Level from, long now) {
        return Math.max(0, from.filled() - perNano * (double) Math.max(0, now - from.at()));
    }

    private Level plus(Level from, double amount, long now) {
        long at = Math.max(now, from.at());
        double average = from.average() * Math.exp((double) (from.at() - at) / period);
        return new Level(Math.max(0, filled(from, at) + amount), Math.max(0, average + amount), at);
    }

    @Override
    protected synchronized @Nullable Update<Level> pendingUpdate() {
        double use = unreportedUse;
        double refunds = unreportedRefunds;
        if (use == 0 && refunds == 0) {
            return null;
        }
        return new Update<>(
                shared -> plus(shared.orElse(Level.EMPTY), use - refunds, fleet.now()),
                merged -> confirm(merged, use, refunds));
    }

    private synchronized void confirm(Level merged, double use, double refunds) {
        unreportedUse = Math.max(0, unreportedUse - use);
        unreportedRefunds = Math.max(0, unreportedRefunds - refunds);
        adopt(merged);
    }

    @Override
    protected synchronized void observe(Level shared) {
        if (awaitingTurn) {
            long now = fleet.now();
            level = new Level(filled(level, now), plus(shared, 0, now).average(), now);
        } else {
            adopt(shared);
        }
    }

    private void adopt(Level shared) {
        level = plus(shared, unreportedUse - unreportedRefunds, fleet.now());
    }

    @Override
    protected long expiresAt(Level state) {
        double drained = state.filled() / perNano;
        // Only the average of a whole dependency is ever shown.
        return state.at() + (long) Math.min(key.tenant() == null ? drained + 5 * period : drained, LONGEST_DELAY);
    }
}
