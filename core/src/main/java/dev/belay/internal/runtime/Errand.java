package dev.belay.internal.runtime;

import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.ledger.Agenda;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.spi.Tracing;
import org.jspecify.annotations.Nullable;

/** Does what is due for an operation outside any task: what an operator asked for, or what could settle its doubt. */
final class Errand {
    private final Call call;
    private final Tool tool;
    private final Durable durable;
    private StoredOperation operation;
    private @Nullable OperationRun run;

    private Errand(Call call, Tool tool, StoredOperation operation) {
        this.call = call;
        this.tool = tool;
        this.operation = operation;
        durable = call.engine.durable();
    }

    /** How an errand left its operation. */
    record Done(StoredOperation operation, Outcome outcome) {}

    static Done run(Engine engine, Tool tool, StoredOperation operation) {
        Tracing.Kind kind =
                operation.state() == OperationState.AWAITING_APPROVAL ? Tracing.Kind.APPROVAL : Tracing.Kind.RECOVERY;
        boolean due = isDue(operation);
        try (Trace trace = due ? engine.trace.start(kind, tool.name()) : engine.trace;
                Call call = Call.open(engine, tool.target(), operation.intent().caller(), null, trace)) {
            trace.concerns(operation.intent());
            Errand errand = new Errand(call, tool, operation);
            // A worker that is shutting down leaves the work to the next, and does not fail it as cancelled.
            if (due && !call.isCancelled()) {
                errand.work();
            }
            Outcome.Builder outcome =
                    errand.run != null && errand.run.operation().state() == errand.operation.state()
                            ? errand.run.outcome()
                            : errand.durable.views.shownTo(call.caller, errand.operation);
            Done done = new Done(
                    errand.operation,
                    outcome.deadlineRemaining(call.remaining()).build());
            trace.errandEnded(tool.name(), done.outcome(), call.elapsed());
            return done;
        }
    }

    private static boolean isDue(StoredOperation operation) {
        return operation.agenda().request() != Agenda.Request.NONE
                || isOfferDue(operation)
                || operation.state().isInDoubt();
    }

    static boolean isOfferDue(StoredOperation operation) {
        return operation.state() == OperationState.AWAITING_APPROVAL
                && operation.agenda().noticeDue();
    }

    private void work() {
        Agenda.Request request = operation.agenda().request();
        if (!tool.canBind(operation)) {
            operation = durable.journal.update(operation, draft -> {
                draft.outdate();
                draft.requestDone(request);
            });
            return;
        }
        if (isOfferDue(operation)) {
            operation = durable.approvals.offer(call, tool, operation);
        }
        if (operation.state().isInDoubt()) {
            operation = Inquiry.into(operation, tool, call);
        }
        if (isToRun(request)) {
            dispatch();
        }
        if (request != Agenda.Request.NONE
                && operation.state() != OperationState.AWAITING_APPROVAL
                && !operation.state().isSettled()) {
            operation = durable.journal.update(operation, draft -> draft.requestDone(request));
        }
    }

    private boolean isToRun(Agenda.Request request) {
        Moment now = durable.clock.now();
        return switch (operation.state()) {
            case AWAITING_APPROVAL -> operation.decision() != null;
            case DEFERRED, NEEDS_REVIEW -> request == Agenda.Request.RUN;
            case UNKNOWN -> request == Agenda.Request.RUN || (request == Agenda.Request.NONE && isReplayDue(now));
            case RUNNING, SUCCEEDED, FAILED -> false;
        };
    }

    /** A cancelled task's attempt is given its time before it is sent again. */
    private boolean isReplayDue(Moment now) {
        boolean stillTrying = Lifecycle.awaitsThread(operation, now.wall())
                && now.wall().isBefore(operation.attempts().runUntil());
        return !stillTrying && Lifecycle.replayCanSettle(operation, now);
    }

    private void dispatch() {
        OperationRun round =
                new OperationRun(call, tool, operation, tool.target().policy().maxAttempts());
        round.run();
        if (round.operation().state() == OperationState.AWAITING_APPROVAL) {
            round = durable.approvals.offerAndRun(call, tool, round);
        }
        run = round;
        operation = round.operation();
    }
}
