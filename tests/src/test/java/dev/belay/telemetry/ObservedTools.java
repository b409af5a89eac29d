package dev.belay.telemetry;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.Positive;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Tools whose attempts run whatever a test has queued. */
class ObservedTools {
    static final String REFUND = "{\"id\":\"R1\",\"amount\":5}";
    static final String ORDER = "{\"id\":\"O1\"}";

    final Queue<Consumer<Attempt>> steps = new ConcurrentLinkedQueue<>();
    final AtomicInteger refunds = new AtomicInteger();
    volatile Supplier<Reconciliation<String>> reconciler = Reconciliation::notSeenYet;

    @Tool("Look up an order")
    @ReadOnly
    String findOrder(String id, Attempt attempt) {
        step(attempt);
        return "shipped";
    }

    @Tool("Refund a return")
    @SideEffect(singleChange = true, dependency = "payments")
    String refund(String id, @Positive int amount, Attempt attempt) {
        step(attempt);
        return "refund-" + refunds.incrementAndGet();
    }

    @Reconciles("refund")
    Reconciliation<String> findRefund() {
        return reconciler.get();
    }

    @Tool("Close an account")
    @SideEffect(approval = true)
    String closeAccount(String id, Attempt attempt) {
        step(attempt);
        return "closed";
    }

    private void step(Attempt attempt) {
        Consumer<Attempt> step = steps.poll();
        if (step != null) {
            step.accept(attempt);
        }
    }
}
