package dev.belay.spring;

import dev.belay.Belay;
import dev.belay.Cap;
import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * One {@link Cap}.
 *
 * @param tool Exact name of the side effect.
 * @param count Most operations in the period. Set either this, or sum-of and limit.
 * @param sumOf Numeric parameter whose sum is capped.
 * @param limit Greatest sum in the period.
 * @param period Length of the sliding period.
 * @param per Who shares an allowance.
 * @param elseApproval Whether a call over the cap is put up for approval, instead of refused.
 */
record CapProperties(
        @Nullable String tool,
        @Nullable Long count,
        @Nullable String sumOf,
        @Nullable BigDecimal limit,
        @Nullable Duration period,
        @DefaultValue("everyone") Cap.Sharing per,
        boolean elseApproval) {
    Belay.Builder addTo(Belay.Builder builder) {
        if (tool == null || period == null) {
            throw new IllegalArgumentException("a cap needs both tool and period");
        }
        Cap cap = switch (per) {
            case EVERYONE -> ceiling(period);
            case TENANT -> ceiling(period).perTenant();
            case PRINCIPAL -> ceiling(period).perPrincipal();
        };
        return builder.cap(tool, elseApproval ? cap.elseApproval() : cap);
    }

    /** A count has a property of its own, so that a forgotten sum-of cannot turn 500 euros into 500 refunds. */
    private Cap ceiling(Duration period) {
        if (count != null && sumOf == null && limit == null) {
            return Cap.count(count, period);
        }
        if (count == null && sumOf != null && limit != null) {
            return Cap.sumOf(sumOf, limit, period);
        }
        throw new IllegalArgumentException("a cap needs either count, or both sum-of and limit");
    }
}
