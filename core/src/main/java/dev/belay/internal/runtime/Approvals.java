package dev.belay.internal.runtime;

import dev.belay.Approver;
import dev.belay.LedgerException;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.internal.Primitives;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.ledger.StoredOperation;
import dev.belay.spi.ExceptionLog;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Offers requests for approval to the application's {@link Approver}, and records what it decides. */
final class Approvals {
    private static final Logger LOG = LoggerFactory.getLogger(Approvals.class);

    private final @Nullable Approver approver;
    private final Durable durable;

    Approvals(@Nullable Approver approver, Durable durable) {
        this.approver = approver;
        this.durable = durable;
    }

    boolean hasApprover() {
        return approver != null;
    }

    /** Follows up a run that ended by asking for approval, and returns the run whose outcome counts. */
    OperationRun offerAndRun(Call call, Tool tool, OperationRun asking) {
        if (approver == null) {
            return asking;
        }
        try {
            StoredOperation operation = offer(call, tool, asking.operation());
            OperationRun run = new OperationRun(call, tool, operation, asking.attemptsLeft());
            if (operation.state() == OperationState.AWAITING_APPROVAL && operation.decision() != null) {
                run.run();
            }
            return run;
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "Operation " + asking.operation().id() + " is left to recovery", e);
            return asking;
        }
    }

    /**
     * Returns the operation as it then stands. If the approver fails, the request stays due, and recovery offers it
     * again.
     */
    StoredOperation offer(Call call, Tool tool, StoredOperation operation) {
        Approver.Answer answer = ask(call, tool, operation);
        StoredOperation current = durable.ledger.get(operation.id()).orElse(operation);
        if (answer == null) {
            return current;
        }
        return durable.journal.update(current, draft -> {
            if (draft.base().revision() != operation.revision()) {
                return;
            }
            draft.noticeDelivered();
            if (answer.kind() == Approver.Answer.Kind.APPROVE) {
                draft.grant(answer.by(), "");
                draft.handleInline();
            } else if (answer.kind() == Approver.Answer.Kind.DECLINE) {
                draft.decline(answer.by(), "");
            }
        });
    }

    private Approver.@Nullable Answer ask(Call call, Tool tool, StoredOperation operation) {
        Approver hook = approver;
        if (hook == null) {
            return Approver.Answer.leaveToAPerson();
        }
        Job review = Job.harmless(attempt -> hook.review(new Request(
                durable.views.operation(operation), tool.binder(), durable.vault.arguments(operation, tool))));
        Result result = new Entry(call, review, 0, operation.id()).runAs("the approver");
        if (result instanceof Result.Returned returned && returned.value() instanceof Approver.Answer answer) {
            return answer;
        }
        LOG.warn("The approver gave no answer on operation {}, and will be asked again", operation.id());
        return null;
    }

    private record Request(Operation operation, ToolBinder binder, Arguments arguments) implements Approver.Request {
        @Override
        public <T> T argument(String name, Class<T> type) {
            Object value = binder.valueOf(arguments, name);
            if (value == null) {
                throw new NoSuchElementException("The call has no value for '" + name + "'");
            }
            return Primitives.boxed(type).cast(value);
        }

        @Override
        public String toString() {
            return operation.toString();
        }
    }
}
