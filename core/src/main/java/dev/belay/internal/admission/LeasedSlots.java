package dev.belay.internal.admission;

import dev.belay.internal.admission.SlotAllocation.Lease;
import dev.belay.internal.admission.sharing.Fleet;
import dev.belay.internal.admission.sharing.Replica;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * This worker's part of a fleet's cap on requests in flight. It uses only slots that it has leased, and stops using one
 * before it tells the others that they may have it. Failsafe's bulkhead cannot do this, since its size is fixed.
 */
final class LeasedSlots extends Replica<SlotAllocation> {
    private static final long TERM = TimeUnit.SECONDS.toNanos(10);

    /** How long demand is remembered, and how long a worker may use slots that it has just gained. */
    private static final long TURN = Fleet.POLL_EVERY.toNanos();

    private final int limit;
    private final Fleet fleet;

    private int inUse;

    /** The most that were in use or waited for at once, since {@link #turnBegan}. */
    private int peak;

    private long turnBegan;
    private Lease lease = Lease.NONE;

    /** This worker's fair share as last worked out. It may hold more, which it must give up, or less, until others have. */
    private int share;

    LeasedSlots(StateKey key, int limit, Fleet fleet) {
        super(key, SlotAllocation.class);
        this.limit = limit;
        this.fleet = fleet;
        if (key.tenant() == null) {
            fleet.track(this);
        }
    }

    /** Takes a slot if one is free. Otherwise asks the fleet for enough for all who wait, the caller included. */
    synchronized boolean tryTake(int waiting, long now) {
        peak = Math.max(peak, Math.min(limit, inUse + waiting));
        fleet.track(this);
        if (inUse < (fleet.mode() == Fleet.Mode.CUT_OFF ? Math.max(1, limit / fleet.workers()) : usable(now))) {
            inUse++;
            return true;
        }
        if (peak > lease.wanted() || now >= lease.until()) {
            var unused = fleet.syncNow();
        }
        return false;
    }

    synchronized void release() {
        inUse--;
        handOverSurplus();
    }

    private int usable(long now) {
        return now < lease.until() ? Math.min(lease.held(), share) : 0;
    }

    private void handOverSurplus() {
        if (lease.held() > Math.max(share, inUse)) {
            var unused = fleet.syncNow();
        }
    }

    @Override
    protected synchronized @Nullable Update<SlotAllocation> pendingUpdate() {
        long now = fleet.now();
        boolean turnIsOver = now - turnBegan >= TURN;
        int wanted = turnIsOver ? peak : Math.max(peak, lease.wanted());
        if (turnIsOver) {
            peak = inUse;
            turnBegan = now;
        }
        // There are too many tenants to poll them all, or to keep spare slots for idle ones.
        boolean ofTenant = key.tenant() != null;
        if (ofTenant && wanted == 0) {
            return finalUpdate();
        }
        fleet.track(this);
        int kept = Math.max(inUse, usable(now));
        boolean renewalIsDue = (ofTenant && turnIsOver) || now >= lease.until() - TERM / 2;
        if (!renewalIsDue && wanted == lease.wanted() && kept == lease.held() && share <= kept) {
            return null;
        }
        // Until the answer is in, the others may already have what is not kept.
        share = Math.min(share, kept);
        return new Update<>(
                shared -> shared.orElse(SlotAllocation.NONE)
                        .renew(fleet.workerId(), kept, wanted, limit, fleet.now(), TERM),
                this::observe);
    }

    /** Gives up the lease. One that is still in use is left to lapse. */
    @Override
    protected synchronized @Nullable Update<SlotAllocation> finalUpdate() {
        if (inUse > 0 || lease.equals(Lease.NONE)) {
            return null;
        }
        lease = Lease.NONE;
        return new Update<>(shared -> shared.orElse(SlotAllocation.NONE).without(fleet.workerId()), this::observe);
    }

    @Override
    protected synchronized void observe(SlotAllocation shared) {
        long now = fleet.now();
        lease = shared.of(fleet.workerId());
        share = shared.shareOf(fleet.workerId(), limit, now);
        if (now - lease.gainedAt() < TURN) {
            share = Math.max(share, Math.min(lease.held(), lease.wanted()));
        }
        if (lease.held() < lease.wanted() && shared.obtainableBy(fleet.workerId(), limit, now) > 0) {
            var unused = fleet.syncNow();
        }
        handOverSurplus();
    }

    @Override
    protected long expiresAt(SlotAllocation state) {
        return fleet.now() + TERM;
    }
}
