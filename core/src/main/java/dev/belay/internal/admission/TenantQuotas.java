package dev.belay.internal.admission;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.belay.Limits.Caps;
import dev.belay.internal.admission.sharing.Fleet;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Each tenant's quota of one dependency, kept while a call holds it or its use has not drained. Thread-safe. */
final class TenantQuotas {
    private static final int MOST_REMEMBERED = 50_000;
    private static final long SWEEP_EVERY = TimeUnit.MINUTES.toNanos(1);

    private final boolean capped;
    private final Quota unlimited;

    /**
     * Its values are weak. A quota that some call still holds is found here, so a tenant never has two, each with its
     * own slots.
     */
    private final LoadingCache<String, Quota> live;

    /** Holds on to the quotas that have been charged: the busiest, if there are too many. */
    private final ConcurrentMap<String, Quota> remembered = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MOST_REMEMBERED)
            .<String, Quota>build()
            .asMap();

    private final AtomicLong nextSweep = new AtomicLong(Long.MIN_VALUE);

    TenantQuotas(String dependency, Caps caps, Fleet fleet) {
        capped = !caps.isEmpty();
        unlimited = new Quota(dependency, "", caps, fleet);
        live = Caffeine.newBuilder()
                .executor(Runnable::run)
                .weakValues()
                .build(tenant -> new Quota(dependency, tenant, caps, fleet));
    }

    Quota quotaOf(String tenant, long now) {
        if (!capped) {
            return unlimited;
        }
        long due = nextSweep.get();
        if (now >= due && nextSweep.compareAndSet(due, now + SWEEP_EVERY)) {
            // Judged under the entry's lock, so that a charge either is seen or remembers the quota again.
            for (String each : remembered.keySet()) {
                remembered.computeIfPresent(each, (name, quota) -> quota.isDrained(now) ? null : quota);
            }
        }
        return remembered.computeIfAbsent(tenant, live::get);
    }

    /** Called after each charge, since the quota may have been let go while its call waited or ran. */
    void remember(String tenant, Quota quota) {
        if (capped) {
            remembered.put(tenant, quota);
        }
    }
}
