package dev.belay;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * How much of a dependency may be used, by all the tools and model calls that name it and, on PostgreSQL, by all workers
 * together. Retries, replays and reconciliations count like fresh calls. A call over a limit waits for up to half of
 * the time that it has left, and waiting tenants take turns. Immutable.
 *
 * <p>A worker forgets a tenant whose use has drained. Of the others it remembers the 50,000 busiest for each
 * dependency. One that was dropped starts again with a full burst, though never with more slots, and on PostgreSQL its
 * next report brings back what it owes.
 *
 * <p>Waiting tenants take turns even with no caps for each tenant. A call that a limit refuses is told to wait until
 * there is room, and at least 1 second.
 *
 * @param total the caps on all tenants together; none by default
 * @param perTenant the caps on each tenant, where callers with no tenant count as one; none by default
 * @param retryBudget the cap on retries; none by default
 * @param queueLength how many calls may wait on one worker; 1,000 by default
 * @param maxPause the longest that one {@code Retry-After} holds up every other call; 5 minutes by default
 */
public record Limits(
        Caps total, Caps perTenant, Optional<RetryBudget> retryBudget, int queueLength, Duration maxPause) {
    public Limits {
        Objects.requireNonNull(total, "total");
        Objects.requireNonNull(perTenant, "perTenant");
        Objects.requireNonNull(retryBudget, "retryBudget");
        Require.positive("queueLength", queueLength);
        Require.positive("maxPause", maxPause);
    }

    /** No caps. Setting even these makes one call's {@code Retry-After} pause the whole dependency. */
    public static Limits defaults() {
        return new Limits(Caps.NONE, Caps.NONE, Optional.empty(), 1000, Duration.ofMinutes(5));
    }

    /** Caps the rate of requests of all tenants together. */
    public Limits withRequests(Rate rate) {
        return withCaps(total.withRequests(rate), perTenant);
    }

    /**
     * Caps the tokens of model calls. A call is charged an estimate, which is corrected once the model has answered.
     *
     * <p>The estimate includes the call's maximum output. A call that is larger than the burst goes as soon as there is
     * any room, and later calls wait until it is paid off. One whose estimate exceeds a whole period's amount is
     * refused, with a warning in the log. Tools use no tokens, and wait for them only in the queue behind a model call.
     */
    public Limits withTokens(Rate rate) {
        return withCaps(total.withTokens(rate), perTenant);
    }

    /** Caps the requests in flight. One that outlives its deadline counts until it really ends. */
    public Limits withConcurrency(int requests) {
        return withCaps(total.withConcurrency(requests), perTenant);
    }

    /** As {@link #withRequests}, for each tenant. */
    public Limits withTenantRequests(Rate rate) {
        return withCaps(total, perTenant.withRequests(rate));
    }

    /** As {@link #withTokens}, for each tenant. */
    public Limits withTenantTokens(Rate rate) {
        return withCaps(total, perTenant.withTokens(rate));
    }

    /** As {@link #withConcurrency}, for each tenant. */
    public Limits withTenantConcurrency(int requests) {
        return withCaps(total, perTenant.withConcurrency(requests));
    }

    /** Caps retries at this share of fresh requests, such as 0.1, beyond a reserve of 10 a minute. */
    public Limits withRetryBudget(double share) {
        return withRetryBudget(share, 10);
    }

    /** Caps retries at this share of fresh requests, beyond a reserve that refills in a minute. */
    public Limits withRetryBudget(double share, int reserve) {
        return new Limits(total, perTenant, Optional.of(new RetryBudget(share, reserve)), queueLength, maxPause);
    }

    /**
     * Sets how many calls may wait on one worker. When the queue is full, the tenant with the most calls in it loses
     * its newest.
     */
    public Limits withQueueLength(int queueLength) {
        return new Limits(total, perTenant, retryBudget, queueLength, maxPause);
    }

    /**
     * Sets the longest pause that the {@code Retry-After} of a {@code RATE_LIMITED}, {@code QUOTA_EXHAUSTED} or
     * {@code TRANSIENT} failure can cause.
     */
    public Limits withMaxPause(Duration maxPause) {
        return new Limits(total, perTenant, retryBudget, queueLength, maxPause);
    }

    private Limits withCaps(Caps total, Caps perTenant) {
        return new Limits(total, perTenant, retryBudget, queueLength, maxPause);
    }

    /**
     * An amount for each period, handed out evenly. Immutable.
     *
     * @param amount the requests or tokens
     * @param period the time that they are spread over
     * @param burst how much may be used at once after a quiet spell; by default a tenth of the amount, and at least 1
     */
    public record Rate(long amount, Duration period, long burst) {
        public Rate {
            Require.positive("amount", amount);
            Require.positive("period", period);
            Require.positive("burst", burst);
        }

        /** A rate with the default burst. */
        public static Rate of(long amount, Duration period) {
            return new Rate(amount, period, Math.max(1, amount / 10));
        }

        public static Rate perSecond(long amount) {
            return of(amount, Duration.ofSeconds(1));
        }

        public static Rate perMinute(long amount) {
            return of(amount, Duration.ofMinutes(1));
        }

        public Rate withBurst(long burst) {
            return new Rate(amount, period, burst);
        }
    }

    /**
     * The caps on a dependency, or on one tenant's use of it. Immutable.
     *
     * @param requests the rate of requests
     * @param tokens the rate of model tokens
     * @param concurrency the requests in flight
     */
    public record Caps(Optional<Rate> requests, Optional<Rate> tokens, OptionalInt concurrency) {
        private static final Caps NONE = new Caps(Optional.empty(), Optional.empty(), OptionalInt.empty());

        public Caps {
            Objects.requireNonNull(requests, "requests");
            Objects.requireNonNull(tokens, "tokens");
            concurrency.ifPresent(limit -> Require.positive("concurrency", limit));
        }

        /** Whether nothing is capped. */
        public boolean isEmpty() {
            return equals(NONE);
        }

        private Caps withRequests(Rate rate) {
            return new Caps(Optional.of(rate), tokens, concurrency);
        }

        private Caps withTokens(Rate rate) {
            return new Caps(requests, Optional.of(rate), concurrency);
        }

        private Caps withConcurrency(int limit) {
            return new Caps(requests, tokens, OptionalInt.of(limit));
        }
    }

    /**
     * A cap on retries, replays and reconciliations. One that is over it is refused at once. Immutable.
     *
     * @param share the retries that each fresh request earns, from 0 to 1
     * @param reserve the most retries that can be saved up. They also come back within a minute with no fresh traffic, so
     *     that an operation in doubt can always be reconciled in the end.
     */
    public record RetryBudget(double share, int reserve) {
        public RetryBudget {
            if (!(share >= 0 && share <= 1)) {
                throw new IllegalArgumentException(
                        "A retry budget's share is from 0 to 1, such as 0.1 for 10%, but is " + share);
            }
            Require.positive("reserve", reserve);
        }
    }
}
