package dev.belay.rules;

import static dev.belay.Effect.APPLIED;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.AWAITING_APPROVAL;
import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.OUTCOME_UNKNOWN;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Approver;
import dev.belay.FailureClass;
import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import dev.belay.LedgerSeam;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.runtime.Ledgers;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Something happens between a decision and its write, or between a question and its answer. */
class RaceTest extends ShopTest {
    /** What becomes of one commit. */
    private interface Passage {
        Object pass(Callable<Object> commit) throws Exception;
    }

    private static final Passage UNDISTURBED = Callable::call;
    private static final Passage REFUSED = commit -> {
        throw new LedgerException("The disk is full", null);
    };
    private static final Passage UNACKNOWLEDGED = commit -> {
        commit.call();
        throw new LedgerException("The connection broke", null, true);
    };

    private final Queue<Passage> passages = new ConcurrentLinkedQueue<>();

    @BeforeEach
    void comeBetweenBelayAndItsLedger(@TempDir Path directory) {
        kit.configure(builder -> LedgerSeam.open(
                builder,
                time -> intercepted(Ledgers.sqlite(directory.resolve("belay.db"), LedgerOptions.defaults(), time))));
    }

    private Ledger intercepted(Ledger real) {
        return (Ledger) Proxy.newProxyInstance(
                Ledger.class.getClassLoader(), new Class<?>[] {Ledger.class}, (proxy, method, arguments) -> {
                    Passage next = method.getName().equals("commit") ? passages.poll() : null;
                    try {
                        return Objects.requireNonNullElse(next, UNDISTURBED).pass(() -> method.invoke(real, arguments));
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private void nextCommits(Passage... next) {
        passages.addAll(List.of(next));
    }

    private static Passage after(Runnable rival) {
        return commit -> {
            rival.run();
            return commit.call();
        };
    }

    private Outcome deferred(String tool) {
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES);
        return turn(tool, id("A"));
    }

    @Test
    void aCallThatIsOvertakenByAnEqualOneFindsIt() {
        nextCommits(after(() -> turn("pay", id("A"))));

        assertOutcome(turn("pay", id("A")), ALREADY_DONE, APPLIED);
        assertThat(shop.requests).hasSize(1);
    }

    @Test
    void aDeferredCallThatIsOvertakenByItsRewordingIsHeldBack() {
        deferred("pay");
        AtomicReference<Outcome> rival = new AtomicReference<>();
        nextCommits(after(() -> rival.set(abandonedTurn(CALLER, "pay", id("a")))));

        Outcome again = turn("pay", id("A"));

        assertHeldBackBy(again, rival.get(), APPLIED);
        assertThat(shop.books).containsExactly("pay a");
    }

    @Test
    void anOperationThatIsApprovedAtTheLastMomentIsNotReplaced() {
        Outcome pending = turn("credit", amount("R1", 10));
        nextCommits(after(() -> operations().approve(idOf(pending), "ops-1")));

        assertHeldBackBy(turn("credit", amount("R1", 11)), pending, APPLIED);
        assertThat(operations().list(OperationState.AWAITING_APPROVAL)).isEmpty();
    }

    @Test
    void anOperationThatIsWithdrawnAfterItsGrantIsNotRun() {
        Outcome pending = turn("release", id("F1"));
        nextCommits(UNDISTURBED, after(() -> operations().withdraw(idOf(pending), "ops-2")));

        assertOutcome(operations().approve(idOf(pending), "ops-1"), FAILED, NOT_APPLIED, FailureClass.CANCELLED);
        assertThat(shop.requests).isEmpty();
    }

    @Test
    void anOperatorsRetryGivesWayToAnAttemptThatWasMadeMeanwhile() {
        Outcome deferred = deferred("pay");
        shop.next(Shop.LOSES_REPLY);
        nextCommits(UNDISTURBED, after(() -> turn("pay", id("A"))));

        assertThat(operations().retry(idOf(deferred), "ops-1").effect()).isEqualTo(UNKNOWN);
        assertThat(shop.books).containsExactly("pay A");
    }

    @Test
    void anAttemptWhoseRecordWasNotAcknowledgedIsNotMadeAndIsUnknownUntilItIsWrittenOff() {
        nextCommits(UNACKNOWLEDGED);
        Outcome doubt = turn("pay", id("A"));
        assertOutcome(doubt, OUTCOME_UNKNOWN, UNKNOWN);

        assertOutcome(turn("check_operation", about(doubt)), TOOL_UNAVAILABLE, NOT_APPLIED);
        assertThat(shop.requests).isEmpty();
        assertOutcome(turn("pay", id("A")), SUCCEEDED, APPLIED);
    }

    @Test
    void aResultThatWasNotAcknowledgedIsRecordedOnce() {
        nextCommits(UNDISTURBED, UNACKNOWLEDGED);
        Outcome paid = turn("pay", id("A"));
        int entries = history(paid).size();
        operations().recover();

        assertOutcome(paid, SUCCEEDED, APPLIED);
        assertThat(history(paid)).hasSize(entries);
        assertThat(letters).isEmpty();
    }

    @Test
    void aRewordingIsHeldBackWhileTheRecordOfItsTasksDoubtIsOnItsWay() {
        shop.next(Shop.LOSES_REPLY);
        nextCommits(UNDISTURBED, REFUSED);
        try (Task task = task()) {
            Outcome doubt = task.call("page", id("A"));
            AtomicReference<Outcome> reworded = new AtomicReference<>();
            nextCommits(after(() ->
                    reworded.set(inBackground(() -> task.call("page", id("a"))).join())));
            operations().recover();

            assertHeldBackBy(reworded.get(), doubt, UNKNOWN);
        }
        assertThat(shop.books).containsExactly("page A");
    }

    @Test
    void anAttemptThatWasRecordedTooLongAgoIsNotMade() {
        nextCommits(commit -> {
            Object stored = commit.call();
            kit.clock().advance(Duration.ofSeconds(30));
            return stored;
        });

        assertOutcome(turn("pay", id("A")), TOOL_UNAVAILABLE, NOT_APPLIED);
        assertThat(shop.requests).isEmpty();
    }

    @Test
    void aRulesApprovalDoesNotOverruleADeclineThatCameFirst() {
        kit.configure(builder -> builder.approver(request -> {
            operations().decline(request.operation().id(), "ops-1");
            return Approver.Answer.approve("rule");
        }));

        Outcome declined = turn("release", id("F1"));

        assertOutcome(declined, FAILED, NOT_APPLIED, FailureClass.DENIED);
        assertThat(operation(declined).approvedBy()).isEmpty();
        assertThat(shop.requests).isEmpty();
    }

    @Test
    void aRulesApprovalThatCannotBeRecordedIsLeftToRecovery() {
        kit.configure(builder -> builder.approver(request -> Approver.Answer.approve("rule")));
        nextCommits(UNDISTURBED, REFUSED);
        assertOutcome(turn("release", id("F1")), AWAITING_APPROVAL, NOT_APPLIED);
        assertThat(shop.requests).isEmpty();

        kit.recoverAfter(Duration.ofMinutes(1));
        assertThat(shop.books).containsExactly("release F1");
    }

    @Test
    void neverAppliedDoesNotSpeakForAnAttemptThatWasMadeWhileTheReconcilerLooked() {
        shop.next(Shop.LOSES_REQUEST, Shop.THROTTLES, Shop.THROTTLES);
        Outcome doubt = turn("order", id("A"));
        shop.lookUp = () -> {
            shop.lookUp = Reconciliation::notSeenYet;
            shop.next(Shop.LOSES_REPLY, Shop.THROTTLES, Shop.THROTTLES);
            operations().retry(idOf(doubt), "ops-1");
            return Reconciliation.neverApplied();
        };

        assertThat(turn("check_operation", about(doubt)).effect()).isEqualTo(UNKNOWN);
        assertThat(shop.books).containsExactly("order A");
    }

    @Test
    void neverAppliedDoesNotSpeakForAThreadThatReturnedWhileTheReconcilerLooked() throws InterruptedException {
        try (Task task = task()) {
            Shop.Hang hang = shop.hang();
            Outcome doubt = timeOut(task, "ship", id("A"), hang);
            shop.lookUp = () -> {
                hang.goOn(Shop.LOSES_REPLY);
                awaitLateResult(doubt);
                return Reconciliation.neverApplied();
            };

            assertThat(task.call("check_operation", about(doubt)).effect()).isEqualTo(UNKNOWN);
        }
    }
}
