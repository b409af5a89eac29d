package dev.belay.internal.admission;

import dev.belay.DependencyHealth;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Limits;
import dev.belay.Limits.Rate;
import dev.belay.internal.admission.Admission.Demand;
import dev.belay.internal.admission.sharing.Fleet;
import dev.belay.internal.admission.sharing.Replica.StateKey;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Enforces one dependency's {@link Limits}. It has no thread of its own: a caller that frees a slot or joins the queue
 * also admits whoever can now go, and only the requests at the front of the queue wait on a timer.
 */
final class DependencyLimiter {
    static final Failure CANCELLED = Failure.notApplied(FailureClass.CANCELLED);

    private static final Logger LOG = LoggerFactory.getLogger("dev.belay.admission");
    private static final long NEVER = Long.MAX_VALUE;

    /** Nobody knows when a slot or a place in the queue will be free, but coming straight back is no use. */
    private static final long LEAST_RETRY_AFTER = TimeUnit.SECONDS.toNanos(1);

    private final Limits limits;
    private final Fleet fleet;
    private final TimeSource time;
    private final RetryAfterPause pause;
    private final Quota total;
    private final TenantQuotas tenants;
    private final @Nullable LeakyBucket retries;
    private final double retriesEarned;

    private final FairQueue<Request> queue = new FairQueue<>(request -> request.tenant);
    private int inFlight;
    private boolean closed;

    DependencyLimiter(String dependency, Limits limits, Fleet fleet, TimeSource time) {
        this.limits = limits;
        this.fleet = fleet;
        this.time = time;
        this.pause = new RetryAfterPause(dependency, limits.maxPause(), fleet);
        this.total = new Quota(dependency, null, limits.total(), fleet);
        this.tenants = new TenantQuotas(dependency, limits.perTenant(), fleet);
        this.retries = limits.retryBudget()
                .map(budget -> Rate.perMinute(budget.reserve()).withBurst(budget.reserve()))
                .map(reserve -> new LeakyBucket(new StateKey(dependency, null, "retries"), reserve, fleet))
                .orElse(null);
        this.retriesEarned = limits.retryBudget().map(Limits.RetryBudget::share).orElse(0.0);
    }

    /** Waits until the request that it returns is admitted or refused. */
    Request acquire(Demand demand) {
        Request request = new Request(demand, fleet.now());
        try {
            for (boolean decided = enqueue(request); !decided; ) {
                decided = waitOnce(request);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            giveUp(request, CANCELLED);
        }
        return request;
    }

    /** Admits or refuses every waiting request that can be decided now. */
    synchronized void serve() {
        for (Request decided = decideNext(); decided != null; decided = decideNext()) {
            queue.remove(decided, decided.refusal == null);
        }
    }

    synchronized void close() {
        closed = true;
        serve();
    }

    long pausedUntil() {
        return pause.until();
    }

    synchronized DependencyHealth.Usage usage(long now) {
        return total.usage(inFlight, queue.size(), now);
    }

    /** Returns whether the request was decided without waiting. */
    private synchronized boolean enqueue(Request request) {
        long now = fleet.now();
        long tokens = request.demand.tokens();
        if (!total.canEverAllow(tokens) || !request.quota.canEverAllow(tokens)) {
            LOG.warn(
                    "A request to {} was refused: its estimate of {} tokens is more than a whole period's limit. Shorten the"
                            + " request, lower its maximum output or raise the limit.",
                    request.demand.dependency(),
                    tokens);
            request.settle(Failure.notApplied(FailureClass.RATE_LIMITED).withRetryable(false));
        } else if (queue.size() == 0) {
            decide(request, now);
        } else {
            refuseIfWaitIsFutile(request, delay(request, now), now);
        }
        if (!request.decided) {
            queue.add(request);
            serve();
            if (queue.size() > limits.queueLength()) {
                giveUp(queue.toDrop(request), overLimit(delay(request, now)));
            }
        }
        return request.decided;
    }

    /** Returns whether the request is decided. */
    private boolean waitOnce(Request request) throws InterruptedException {
        CompletableFuture<?> wake;
        long nanos;
        boolean waitsForARate;
        synchronized (this) {
            // Completing the last wait lets the cancellation future drop its reference to it.
            request.wake.complete(true);
            request.recheckAt = NEVER;
            serve();
            long now = fleet.now();
            long waitLeft = request.waitLeft(now);
            if (request.demand.cancelled().isDone()) {
                giveUp(request, CANCELLED);
            } else if (waitLeft <= 0) {
                giveUp(request, overLimit(delay(request, now)));
            }
            if (request.decided) {
                return true;
            }
            waitsForARate = request.recheckAt != NEVER;
            nanos = Math.min(waitLeft, Math.max(0, request.recheckAt - now));
            request.wake = new CompletableFuture<>();
            wake = CompletableFuture.anyOf(request.wake, request.demand.cancelled());
        }
        if (waitsForARate) {
            time.sleep(Duration.ofNanos(nanos), wake);
        } else {
            time.await(wake, Duration.ofNanos(nanos));
        }
        return false;
    }

    private synchronized void giveUp(Request request, Failure why) {
        if (!request.decided) {
            request.settle(why);
            queue.remove(request, false);
            serve();
        }
    }

    private @Nullable Request decideNext() {
        for (Deque<Request> ofTenant : queue.inTurn()) {
            Request first = ofTenant.getFirst();
            boolean othersMayPass = decide(first, fleet.now());
            if (first.decided) {
                return first;
            }
            if (!othersMayPass) {
                break;
            }
        }
        return null;
    }

    /** Admits or refuses the request if it can. Otherwise returns whether only its own tenant's caps hold it up. */
    private boolean decide(Request request, long now) {
        long tokens = request.demand.tokens();
        long delay = delay(request, now);
        if (refuseIfWaitIsFutile(request, delay, now)) {
            return true;
        }
        if (delay > 0) {
            // The same moment, worked out again, can differ by a rounding error.
            if (now + delay < request.recheckAt - TimeUnit.MILLISECONDS.toNanos(1)) {
                request.recheckAt = now + delay;
                request.wake.complete(true);
            }
            return request.quota.delay(tokens, now) > 0;
        }
        if (!request.quota.tryTakeSlot(tokens, Math.max(1, queue.sizeOf(request.tenant)), now)) {
            return true;
        }
        if (!total.tryTakeSlot(tokens, Math.max(1, queue.size()), now)) {
            request.quota.releaseSlot();
            return false;
        }
        inFlight++;
        charge(request, 1, tokens, now);
        request.settle(null);
        return true;
    }

    private boolean refuseIfWaitIsFutile(Request request, long delay, long now) {
        long untilRetry = retries != null && request.demand.retry() ? retries.delay(now) : 0;
        if (closed || request.demand.cancelled().isDone()) {
            request.settle(CANCELLED);
        } else if (untilRetry > 0 || (delay > 0 && delay >= request.waitLeft(now))) {
            request.settle(overLimit(Math.max(delay, untilRetry)));
        }
        return request.decided;
    }

    private long delay(Request request, long now) {
        long tokens = request.demand.tokens();
        return Math.max(pause.until() - now, Math.max(total.delay(tokens, now), request.quota.delay(tokens, now)));
    }

    /** Charges a number of requests, which is -1 for a refund, and replaces the tokens that were charged before. */
    private void charge(Request request, int count, long tokens, long now) {
        total.charge(count, tokens - request.chargedTokens, now);
        request.quota.charge(count, tokens - request.chargedTokens, now);
        tenants.remember(request.tenant, request.quota);
        request.chargedTokens = tokens;
        if (retries != null && count != 0) {
            retries.add(count * (request.demand.retry() ? 1 : -retriesEarned), now);
        }
    }

    private static Failure overLimit(long nanos) {
        return Failure.notApplied(FailureClass.RATE_LIMITED)
                .withRetryAfter(Duration.ofNanos(Math.max(nanos, LEAST_RETRY_AFTER)));
    }

    /** One demand, from the queue to its release. The limiter's lock guards it. */
    final class Request {
        private final Demand demand;
        private final String tenant;
        private final Quota quota;
        private final long arrivedAt;
        private CompletableFuture<Boolean> wake = new CompletableFuture<>();
        private long chargedTokens;
        private boolean decided;
        private boolean released;

        /** When to look at the rates again, or never if only another thread can make room. */
        private long recheckAt = NEVER;

        @Nullable
        Failure refusal;

        private Request(Demand demand, long now) {
            this.demand = demand;
            this.tenant = Objects.requireNonNullElse(demand.tenant(), "");
            this.quota = tenants.quotaOf(tenant, now);
            this.arrivedAt = now;
        }

        /**
         * Half of the caller's time is kept for the request: one sent at the last moment would time out, which would count
         * against a healthy dependency and leave a side effect in doubt.
         */
        long waitLeft(long now) {
            return Math.max(0, TimeUnit.NANOSECONDS.convert(demand.maxWait())) / 2 - Math.max(0, now - arrivedAt);
        }

        void failed(Failure failure) {
            pause.extendFor(failure);
        }

        void usedTokens(long tokens) {
            synchronized (DependencyLimiter.this) {
                charge(this, 0, Math.max(0, tokens), fleet.now());
                serve();
            }
        }

        /** Frees an admitted request's slots, once. One that was never sent is refunded. */
        void release(boolean sent) {
            synchronized (DependencyLimiter.this) {
                if (!released) {
                    released = true;
                    inFlight--;
                    total.releaseSlot();
                    quota.releaseSlot();
                    if (!sent) {
                        charge(this, -1, 0, fleet.now());
                    }
                    serve();
                }
            }
        }

        /** Admits the request, unless a refusal is given. */
        private void settle(@Nullable Failure refusal) {
            this.refusal = refusal;
            decided = true;
            wake.complete(true);
        }
    }
}
