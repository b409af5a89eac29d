package dev.belay.internal.cap;

import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Charges;
import dev.belay.internal.ledger.Charges.Account;
import dev.belay.internal.ledger.Charges.ChargeStatus;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.store.Amounts;
import dev.belay.internal.store.OperationStore;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Adds up what counts against an allowance, which is one cap for one tenant or principal, or for everyone. Each
 * operation has a charge against it. The charges of successes are moved into a stored total a few at a time, so a sum
 * reads the open ones and little else, however many operations the period holds. Thread-safe.
 */
final class Allowances {
    /** Once an allowance has this many finished charges, they are tidied: added to its stored total, or deleted. */
    static final int TIDY_AT = 16;

    private static final int BATCH = 500;

    /**
     * How long a charge is kept after a doubt or an accepted operation was settled as not applied, in case a late result
     * proves it applied.
     */
    private static final Duration LATE_RESULTS = Duration.ofDays(7);

    private final Charges charges;
    private final OperationStore store;
    private final Amounts amounts;

    /** How much of an allowance is used, for as long as its guard has not moved. */
    record Use(Guard guard, BigDecimal amount) {}

    Allowances(Charges charges, OperationStore store, Amounts amounts) {
        this.charges = charges;
        this.store = store;
        this.amounts = amounts;
    }

    Use useOf(String allowance, Predicate<ChargeStatus> leftOut) {
        Account account = charges.read(allowance);
        if (finished(account).size() >= TIDY_AT) {
            tidy(account);
            account = charges.read(allowance);
        }
        BigDecimal used = total(account);
        for (ChargeStatus each : account.charges()) {
            if (each.inTotal()) {
                used = used.subtract(amount(each));
            } else if (!leftOut.test(each) && counts(each, account.at())) {
                used = used.add(amount(each));
            }
        }
        return new Use(account.guard(), used);
    }

    /**
     * An open operation counts however old it is. A success counts for one period from when it became known, since it
     * may have been applied as late as that.
     */
    private boolean counts(ChargeStatus charge, Instant now) {
        OperationState state = charge.state();
        if (state == OperationState.AWAITING_APPROVAL) {
            boolean mayHaveExpired = charge.dueAt() != null && !now.isBefore(charge.dueAt());
            return !mayHaveExpired
                    || store.find(charge.charge().operationId())
                            .filter(request -> request.state() != OperationState.FAILED)
                            .isPresent();
        }
        return state == OperationState.SUCCEEDED ? isWithinPeriod(charge, now) : state.effect() != Effect.NOT_APPLIED;
    }

    /** Whether an operation that has no charge needs one. */
    static boolean mayCount(StoredOperation operation) {
        return !hasStoppedUnapplied(operation.state())
                || operation.reporting().wasInDoubt()
                || operation.wasAccepted()
                || !operation.attempts().inFlight().isEmpty();
    }

    private static boolean hasStoppedUnapplied(OperationState state) {
        return state.effect() == Effect.NOT_APPLIED && state != OperationState.AWAITING_APPROVAL;
    }

    private static boolean isWithinPeriod(ChargeStatus charge, Instant now) {
        return !charge.inTotal() && charge.state() == OperationState.SUCCEEDED && now.isBefore(charge.endsAt());
    }

    /** The charges that need no longer be read with their operations. A later dispatch brings a new charge. */
    private static List<ChargeStatus> finished(Account account) {
        return account.charges().stream()
                .filter(each -> each.state() == OperationState.SUCCEEDED
                        || (hasStoppedUnapplied(each.state())
                                && (!each.hadDoubt()
                                        || account.at().isAfter(each.since().plus(LATE_RESULTS)))))
                .toList();
    }

    void tidy(String allowance) {
        tidy(charges.read(allowance));
    }

    /** Gives up if another worker writes first. That costs only time, since the sum is the same either way. */
    private void tidy(Account account) {
        List<ChargeStatus> finished = finished(account);
        BigDecimal total = total(account);
        Optional<Guard> guard = Optional.of(account.guard());
        for (int from = 0; from < finished.size() && guard.isPresent(); from += BATCH) {
            List<ChargeStatus> batch = finished.subList(from, Math.min(from + BATCH, finished.size()));
            Predicate<ChargeStatus> stays = each -> isWithinPeriod(each, account.at());
            for (ChargeStatus each : batch) {
                if (each.inTotal()) {
                    total = total.subtract(amount(each));
                } else if (stays.test(each)) {
                    total = total.add(amount(each));
                }
            }
            guard = charges.tidy(
                    guard.get(),
                    amounts.sealTotal(total),
                    batch.stream().filter(stays).toList(),
                    batch.stream().filter(stays.negate()).toList());
        }
    }

    private BigDecimal total(Account account) {
        return account.total() == null ? BigDecimal.ZERO : amounts.openTotal(account.total());
    }

    private BigDecimal amount(ChargeStatus status) {
        return amounts.open(status.charge().amount(), status.charge().operationId());
    }
}
