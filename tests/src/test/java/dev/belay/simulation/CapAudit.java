package dev.belay.simulation;

import dev.belay.Caller;
import dev.belay.Cap;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Holds the bank's books against a cap. */
final class CapAudit {
    static final Duration PERIOD = Duration.ofMinutes(15);

    /** PostgreSQL's clock also moves with real time, by less than this in one schedule. */
    private static final Duration DRIFT = Duration.ofSeconds(10);

    private final World world;
    private final Cap cap;
    private final Predicate<Bank.Request> isApproved;
    private final Predicate<Bank.Request> approvalLifts;
    private final Function<Bank.Request, Caller> callerOf;

    /** Judged at dispatch, since an approval that comes later lifts nothing. */
    private final Set<String> allowedOver = new HashSet<>();

    CapAudit(
            World world,
            Cap cap,
            Predicate<Bank.Request> isApproved,
            Predicate<Bank.Request> approvalLifts,
            Function<Bank.Request, Caller> callerOf) {
        this.world = world;
        this.cap = cap;
        this.isApproved = isApproved;
        this.approvalLifts = approvalLifts;
        this.callerOf = callerOf;
    }

    /** What was approved over the cap still takes the room of what comes after it. A later attempt may have kept its own. */
    void checkDispatch(Bank.Request request, int attempt) {
        if (cap.asksForApproval() && isApproved.test(request)) {
            // One that may not pass the cap has held its room while it waited, so only the books can judge it.
            if (approvalLifts.test(request)) {
                allowedOver.add(request.operationId());
            }
        } else if (attempt == 1) {
            check(request, Stream.concat(paidInPeriodUpTo(world.time.fastestTime()), Stream.of(request)));
        }
    }

    void checkTheBooks() {
        for (Bank.Request last : world.bank.books()) {
            check(
                    last,
                    paidInPeriodUpTo(world.bank.paidAt(last))
                            .filter(request -> !allowedOver.contains(request.operationId())));
        }
    }

    private Stream<Bank.Request> paidInPeriodUpTo(Instant end) {
        Instant start = end.minus(PERIOD).plus(DRIFT);
        return world.bank.books().stream()
                .filter(request -> world.bank.paidAt(request).isAfter(start)
                        && !world.bank.paidAt(request).isAfter(end));
    }

    private void check(Bank.Request last, Stream<Bank.Request> paid) {
        List<Bank.Request> counted = paid.filter(request -> cap.sharing() != Cap.Sharing.PRINCIPAL
                        || callerOf.apply(request)
                                .principal()
                                .equals(callerOf.apply(last).principal()))
                .toList();
        int used = cap.parameter().isEmpty()
                ? counted.size()
                : counted.stream().mapToInt(Bank.Request::amount).sum();
        if (used > cap.limit().intValue()) {
            world.violation("a cap was passed without an approval that lifts it: " + cap + " by " + counted);
        }
    }
}
