package dev.belay.internal.admission;

import dev.belay.DependencyHealth;
import dev.belay.Limits.Caps;
import dev.belay.internal.admission.sharing.Fleet;
import dev.belay.internal.admission.sharing.Replica.StateKey;
import dev.failsafe.Bulkhead;
import org.jspecify.annotations.Nullable;

/** The caps on a dependency, or on one tenant's use of it, and how much of them is spent. */
final class Quota {
    private final @Nullable LeakyBucket requests;
    private final @Nullable LeakyBucket tokens;

    // A cap on concurrency is Failsafe's bulkhead on a single worker, and leased slots in a fleet.
    private final @Nullable Bulkhead<Object> bulkhead;
    private final @Nullable LeasedSlots slots;

    Quota(String dependency, @Nullable String tenant, Caps caps, Fleet fleet) {
        requests = caps.requests()
                .map(rate -> new LeakyBucket(new StateKey(dependency, tenant, "requests"), rate, fleet))
                .orElse(null);
        tokens = caps.tokens()
                .map(rate -> new LeakyBucket(new StateKey(dependency, tenant, "tokens"), rate, fleet))
                .orElse(null);
        int cap = caps.concurrency().orElse(0);
        boolean local = fleet.mode() == Fleet.Mode.LOCAL;
        bulkhead = cap > 0 && local ? Bulkhead.of(cap) : null;
        slots = cap > 0 && !local ? new LeasedSlots(new StateKey(dependency, tenant, "slots"), cap, fleet) : null;
    }

    boolean canEverAllow(long tokenCount) {
        return tokens == null || tokens.canEverAllow(tokenCount);
    }

    /** How long until the rates allow a request, in nanoseconds. One that uses no tokens does not wait for any. */
    long delay(long tokenCount, long now) {
        return Math.max(
                requests == null ? 0 : requests.delay(now), tokens == null || tokenCount == 0 ? 0 : tokens.delay(now));
    }

    /** Takes a slot, unless the request has to wait for another to end or for an answer from the fleet. */
    boolean tryTakeSlot(long tokenCount, int waiting, long now) {
        return (requests == null || requests.hasBatchLeft())
                && (tokens == null || tokenCount == 0 || tokens.hasBatchLeft())
                && (bulkhead == null || bulkhead.tryAcquirePermit())
                && (slots == null || slots.tryTake(waiting, now));
    }

    void releaseSlot() {
        if (bulkhead != null) {
            bulkhead.releasePermit();
        } else if (slots != null) {
            slots.release();
        }
    }

    /** Negative counts are refunds. */
    void charge(int requestCount, long tokenCount, long now) {
        if (requests != null && requestCount != 0) {
            requests.add(requestCount, now);
        }
        if (tokens != null && tokenCount != 0) {
            tokens.add((double) tokenCount, now);
        }
    }

    /** Whether its rates would treat a request as a new quota's would. */
    boolean isDrained(long now) {
        return (requests == null || requests.isDrained(now)) && (tokens == null || tokens.isDrained(now));
    }

    DependencyHealth.Usage usage(int inFlight, int waiting, long now) {
        return new DependencyHealth.Usage(
                requests == null ? 0 : requests.average(now),
                tokens == null ? 0 : tokens.average(now),
                inFlight,
                waiting);
    }
}
