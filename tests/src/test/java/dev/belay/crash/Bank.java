package dev.belay.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.Waits;
import dev.belay.samples.support.Payment;
import dev.belay.samples.support.PaymentService;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** Two HTTP payment services, one that honours keys and one that does not, and the audit of a ledger against their books. */
final class Bank implements AutoCloseable {
    final PaymentService withKeys = PaymentService.honouringKeys();
    final PaymentService withoutKeys = PaymentService.ignoringKeys();

    /** Looks less often than other tests do, so as to leave the processor to the workers. */
    static ConditionFactory eventually() {
        return Waits.eventually().pollInterval(Duration.ofMillis(20));
    }

    AuditedPayments tools() {
        return new AuditedPayments(withKeys.uri(), withoutKeys.uri());
    }

    /** The reference of every payment made. */
    List<String> paid() {
        return Stream.concat(withKeys.payments().stream(), withoutKeys.payments().stream())
                .map(Payment::reference)
                .toList();
    }

    /** Every operation that has reached a service. */
    Set<String> operationsSeen() {
        Set<String> ids = new HashSet<>(withKeys.keys());
        ids.addAll(withoutKeys.keys());
        return ids;
    }

    /** Runs an action that pays one bill with each tool, and returns once all are charged, with their replies held back. */
    void chargeWithoutReplying(Runnable payOneOfEach) {
        int expected = paid().size() + Bill.TOOLS.size();
        withKeys.paying().hang();
        withoutKeys.paying().hang().hang().hang();
        payOneOfEach.run();
        eventually().until(() -> paid().size() == expected);
    }

    void releaseReplies() {
        withKeys.releaseReplies();
        withoutKeys.releaseReplies();
    }

    /** Whatever a worker called done is recorded as done. */
    static void assertRecorded(List<Worker.Answer> answers, Operations ledger) {
        // A success outlives an outage of the ledger in its worker's memory, and is written when the ledger is back.
        eventually()
                .untilAsserted(() -> assertThat(answers)
                        .filteredOn(Worker.Answer::done)
                        .extracting(Worker.Answer::operationId)
                        .allSatisfy(id ->
                                assertThat(ledger.get(id).map(Operation::state)).contains(OperationState.SUCCEEDED)));
    }

    /**
     * Asks for each bill again, until it is done or nothing but a person could settle it, and then checks the books.
     *
     * @return the bills that are left in doubt
     */
    List<Bill> reissueAndAudit(Belay belay, List<Bill> bills) {
        List<Bill> open = new ArrayList<>(bills);
        List<Bill> inDoubt = new ArrayList<>();
        eventually().untilAsserted(() -> {
            open.removeIf(bill -> {
                Outcome outcome = bill.pay(belay);
                return outcome.isDone() || (needsAPerson(bill, outcome) && inDoubt.add(bill));
            });
            assertThat(open).as("bills neither done nor waiting for a person").isEmpty();
        });

        Set<String> paid = Set.copyOf(paid());
        assertThat(paid()).as("payments").doesNotHaveDuplicates();
        assertThat(withoutKeys.keys()).as("requests that no key protects").doesNotHaveDuplicates();
        assertThat(bills)
                .as("bills called done, and not paid")
                .noneMatch(bill -> !paid.contains(bill.reference()) && !inDoubt.contains(bill));
        assertThat(operationsSeen())
                .as("operations that reached a service")
                .allSatisfy(id -> assertThat(belay.operations().get(id).map(Operation::effect))
                        .get()
                        .isIn(Effect.APPLIED, Effect.UNKNOWN));
        return inDoubt;
    }

    /** A key settles every doubt, and a look-up settles those that were paid. */
    private boolean needsAPerson(Bill bill, Outcome outcome) {
        return switch (bill.tool()) {
            case "keyed" -> false;
            case "lookedUp" -> outcome.status() == Outcome.Status.OUTCOME_UNKNOWN && !paid().contains(bill.reference());
            default -> outcome.status() == Outcome.Status.NEEDS_REVIEW;
        };
    }

    @Override
    public void close() {
        withKeys.close();
        withoutKeys.close();
    }
}
