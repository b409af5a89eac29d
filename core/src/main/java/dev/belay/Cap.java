package dev.belay;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A ceiling on a side effect over a sliding period, across conversations and workers. It counts whatever is or may be
 * applied, and requests that await a decision. A call that would pass it is {@code FAILED} and {@code REJECTED}, and is
 * told what is left. By default all callers share one allowance. Immutable.
 *
 * <p>An operation never counts against itself, and a request is not refused for the sake of later requests. Start-up
 * fails if the tool is unknown or a read, or if the parameter is missing, not a number or {@code @Sensitive}.
 *
 * <p>A capped call reads each of its allowances, and its charge is written in the commit that starts its attempt.
 * Successes are folded into a stored total, so a check reads little more than the open operations. A tool with no cap
 * pays nothing.
 */
public final class Cap {
    private final @Nullable String parameter;
    private final BigDecimal limit;
    private final Duration period;
    private final Sharing sharing;
    private final boolean asksForApproval;

    /** Who shares an allowance. */
    public enum Sharing {
        /** All callers. */
        EVERYONE,
        /** The callers of one tenant. */
        TENANT,
        /** The conversations of one principal of one tenant. */
        PRINCIPAL
    }

    private Cap(
            @Nullable String parameter, BigDecimal limit, Duration period, Sharing sharing, boolean asksForApproval) {
        if (limit.signum() < 0) {
            throw new IllegalArgumentException("A cap's limit must not be negative, but is " + limit);
        }
        Require.positive("A cap's period", period);
        this.parameter = parameter;
        this.limit = limit;
        this.period = period;
        this.sharing = sharing;
        this.asksForApproval = asksForApproval;
    }

    /**
     * Limits the sum of a numeric parameter. A negative amount counts as zero. A call with no amount counts as over the
     * cap, since a tool may take that to mean "all of it".
     *
     * @param parameter its name as the model sends it; {@code "refund.amount"} names a component of a parameter
     */
    public static Cap sumOf(String parameter, BigDecimal limit, Duration period) {
        return new Cap(Objects.requireNonNull(parameter, "parameter"), limit, period, Sharing.EVERYONE, false);
    }

    /** Limits the number of operations. */
    public static Cap count(long limit, Duration period) {
        return new Cap(null, BigDecimal.valueOf(limit), period, Sharing.EVERYONE, false);
    }

    /** Gives each principal of each tenant an allowance. A tenant's callers with no principal share one. */
    public Cap perPrincipal() {
        return new Cap(parameter, limit, period, Sharing.PRINCIPAL, asksForApproval);
    }

    /** Gives each tenant an allowance, as {@link #perPrincipal} already does. Callers with no tenant share one. */
    public Cap perTenant() {
        return sharing == Sharing.PRINCIPAL ? this : new Cap(parameter, limit, period, Sharing.TENANT, asksForApproval);
    }

    /** Puts a call that would pass the cap up for approval, instead of refusing it. */
    public Cap elseApproval() {
        return new Cap(parameter, limit, period, sharing, true);
    }

    /** The parameter that is summed; empty if operations are counted. */
    public Optional<String> parameter() {
        return Optional.ofNullable(parameter);
    }

    public BigDecimal limit() {
        return limit;
    }

    public Duration period() {
        return period;
    }

    public Sharing sharing() {
        return sharing;
    }

    /** Whether {@link #elseApproval} was asked for. */
    public boolean asksForApproval() {
        return asksForApproval;
    }

    @Override
    public String toString() {
        return "Cap[" + (parameter == null ? "count" : "sum of " + parameter) + " at most " + limit + " in " + period
                + ", shared by " + sharing + (asksForApproval ? ", else approval]" : "]");
    }
}
