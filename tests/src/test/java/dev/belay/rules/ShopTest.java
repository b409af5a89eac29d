package dev.belay.rules;

import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Breaker;
import dev.belay.Caller;
import dev.belay.DeadLetter;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.Timing;
import dev.belay.testkit.BelayExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A Belay over the {@link Shop}, on a virtual clock, with recovery that runs when a test says so. */
abstract class ShopTest {
    static final Caller CALLER = Caller.conversation("c-1").withTenant("acme").withPrincipal("u-7");
    static final Caller SAME_USER_ELSEWHERE =
            Caller.conversation("c-2").withTenant("acme").withPrincipal("u-7");

    final Shop shop = new Shop();
    final List<DeadLetter> letters = new CopyOnWriteArrayList<>();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension()
            .tools(shop)
            .configure(builder -> builder.breaker(Breaker.off())
                    .deadLetters(letters::add)
                    .timing(Timing.DRAIN, Duration.ofMillis(20)));

    static String id(String value) {
        return "{\"id\":\"" + value + "\"}";
    }

    static String amount(String id, int amount) {
        return "{\"id\":\"" + id + "\",\"amount\":" + amount + "}";
    }

    static String idOf(Outcome outcome) {
        return outcome.operationId().orElseThrow();
    }

    static String about(Outcome outcome) {
        return "{\"operation_id\":\"" + idOf(outcome) + "\"}";
    }

    static String retryOf(Outcome outcome) {
        return "{\"operation_id\":\"" + idOf(outcome) + "\",\"retry\":true}";
    }

    Task task() {
        return kit.belay().task(CALLER);
    }

    /** One call, in a task of its own that ends normally. */
    Outcome turn(String tool, String arguments) {
        return turn(CALLER, tool, arguments);
    }

    Outcome turn(Caller caller, String tool, String arguments) {
        try (Task task = kit.belay().task(caller)) {
            return task.call(tool, arguments);
        }
    }

    /** One call, in a task whose answer never reaches the user. */
    Outcome abandonedTurn(Caller caller, String tool, String arguments) {
        Task task = kit.belay().task(caller);
        Outcome outcome = task.call(tool, arguments);
        task.cancel();
        return outcome;
    }

    Operations operations() {
        return kit.belay().operations();
    }

    Operation operation(Outcome outcome) {
        return operations().get(idOf(outcome)).orElseThrow();
    }

    List<HistoryEntry.Kind> history(Outcome outcome) {
        return operations().history(idOf(outcome)).stream()
                .map(HistoryEntry::kind)
                .toList();
    }

    static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, job -> new Thread(job).start());
    }

    /** Makes a call that hangs, and runs out its deadline. */
    Outcome timeOut(Task task, String tool, String arguments, Shop.Hang hang) throws InterruptedException {
        CompletableFuture<Outcome> call = hang.enteredBy(() -> task.call(tool, arguments));
        kit.clock().advanceOnceAwaited(Policy.defaults().deadline());
        return call.join();
    }

    /** Waits for a late result, which is written by the tool's own thread. */
    void awaitLateResult(Outcome outcome) {
        until(() -> history(outcome).contains(HistoryEntry.Kind.LATE_RESULT));
    }

    static void assertOutcome(Outcome outcome, Outcome.Status status, Effect effect) {
        assertThat(outcome).extracting(Outcome::status, Outcome::effect).containsExactly(status, effect);
    }

    static void assertOutcome(Outcome outcome, Outcome.Status status, Effect effect, FailureClass failureClass) {
        assertOutcome(outcome, status, effect);
        assertThat(outcome.failureClass()).contains(failureClass);
    }

    static void assertHeldBackBy(Outcome outcome, Outcome earlier, Effect effect) {
        assertOutcome(outcome, Outcome.Status.BLOCKED, effect);
        assertThat(outcome.operationId()).isEqualTo(earlier.operationId());
    }
}
