package dev.belay.internal.execution;

import dev.belay.Approver;
import dev.belay.Operation;
import dev.belay.internal.Primitives;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.store.PossibleRedos;
import dev.belay.internal.tool.RegisteredTool;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Offers requests for approval to the application's {@link Approver}, and records what it decides. Thread-safe. */
public final class Approvals {
    /** The name under which the approver's slow and hung calls are counted. */
    public static final String APPROVER = "the approver";

    private static final Logger LOG = LoggerFactory.getLogger(Approvals.class);

    private final @Nullable Approver approver;
    private final AttemptRunner runner;
    private final OperationStore store;
    private final ToolVersions versions;
    private final OperationViews views;
    private final StoredValues values;
    private final PossibleRedos redos;
    private final Set<String> beingOffered = ConcurrentHashMap.newKeySet();

    public Approvals(
            @Nullable Approver approver,
            AttemptRunner runner,
            OperationStore store,
            ToolVersions versions,
            OperationViews views,
            StoredValues values,
            PossibleRedos redos) {
        this.values = values;
        this.redos = redos;
        this.approver = approver;
        this.runner = runner;
        this.store = store;
        this.versions = versions;
        this.views = views;
    }

    boolean hasApprover() {
        return approver != null;
    }

    /** Whether the approver has yet to answer, and is not at work on it in this process. */
    boolean isUnanswered(StoredOperation operation) {
        return operation.pendingWork().approverDue() && !beingOffered.contains(operation.id());
    }

    /**
     * Returns the operation as it then stands. If the approver fails, the offer stays due, and recovery makes it again.
     *
     * @param late whether recovery makes the offer, so that no call or decision has just looked for a duplicate
     */
    StoredOperation offer(CallContext call, RegisteredTool tool, StoredOperation operation, boolean late) {
        beingOffered.add(operation.id());
        try {
            return ask(call, tool, operation)
                    .map(answer -> record(withinItsAuthority(answer, operation), call, operation, late))
                    .orElseGet(() -> store.get(operation.id()).orElse(operation));
        } finally {
            beingOffered.remove(operation.id());
        }
    }

    private StoredOperation record(Approver.Answer answer, CallContext call, StoredOperation offered, boolean late) {
        while (true) {
            List<Guard> guards = late ? redos.guardsOf(offered.intent()) : List.of();
            StoredOperation current = store.reread(offered);
            // A person may have decided while the approver was thinking.
            if (!current.pendingWork().approverDue()
                    || !current.status().since().equals(offered.status().since())) {
                return current;
            }
            OperationStore.Update update = new OperationStore.Update(current, events(answer, call, offered));
            Optional<StoredOperation> stored =
                    store.commit(guards, List.of(late ? unlessRedone(update, answer) : update));
            if (stored.isPresent()) {
                return stored.get();
            }
        }
    }

    /** If another operation may have done the same while the approver was down, a person must compare the two. */
    private OperationStore.Update unlessRedone(OperationStore.Update update, Approver.Answer answer) {
        boolean wouldRun = store.preview(update)
                .filter(change -> change.next().pendingWork().request() == PendingWork.Request.RUN)
                .isPresent();
        List<StoredOperation> others = wouldRun ? redos.of(update.operation()) : List.of();
        return others.isEmpty()
                ? update
                : new OperationStore.Update(
                        update.operation(),
                        List.of(
                                new OperationEvent.ApprovalsOutdated(
                                        others.get(0).id()),
                                new OperationEvent.PeopleRequired(answer.people()),
                                new OperationEvent.ApproverAnswered()));
    }

    /** Some requests are not for a rule to decide. */
    private static Approver.Answer withinItsAuthority(Approver.Answer answer, StoredOperation operation) {
        Consent consent = operation.consent();
        // A rule that approves a tool's small calls one by one would otherwise switch off the cap on their sum.
        boolean passesCap = consent.overCap() && operation.intent().needsApproval();
        return switch (answer.kind()) {
            case APPROVE ->
                passesCap || consent.reopened() || consent.people() > 0 ? Approver.Answer.leaveToAPerson() : answer;
            case DECLINE -> consent.reopened() ? Approver.Answer.leaveToPeople(1) : answer;
            case LEAVE_TO_A_PERSON -> answer;
        };
    }

    private List<OperationEvent> events(Approver.Answer answer, CallContext call, StoredOperation operation) {
        return switch (answer.kind()) {
            case APPROVE ->
                List.of(
                        new OperationEvent.ApproverAnswered(),
                        new OperationEvent.Approved(answer.by(), ""),
                        new OperationEvent.WorkTakenOn());
            case LEAVE_TO_A_PERSON ->
                List.of(new OperationEvent.PeopleRequired(answer.people()), new OperationEvent.ApproverAnswered());
            case DECLINE -> {
                String message = answer.message()
                        .map(text -> values.seal(text, operation.id()))
                        .orElse(null);
                OperationEvent declined = new OperationEvent.Declined(answer.by(), "", message);
                String task = call.taskId();
                yield task == null ? List.of(declined) : List.of(declined, new OperationEvent.FailureSeenByTask(task));
            }
        };
    }

    private Optional<Approver.Answer> ask(CallContext call, RegisteredTool tool, StoredOperation operation) {
        Approver callback = approver;
        if (callback == null) {
            return Optional.of(Approver.Answer.leaveToAPerson());
        }
        AttemptResult result = runner.runCallback(
                call,
                APPROVER,
                operation.id(),
                attempt -> callback.review(new Request(
                        views.forOperator(operation),
                        tool.binder(),
                        versions.arguments(operation, tool),
                        () -> redos.otherRequests(operation).stream()
                                .map(views::forOperator)
                                .toList(),
                        operation.consent().overCap(),
                        operation.consent().reopened())));
        if (result instanceof AttemptResult.Returned returned && returned.value() instanceof Approver.Answer answer) {
            return Optional.of(answer);
        }
        LOG.warn("The approver gave no answer on operation {}, and will be asked again", operation.id());
        return Optional.empty();
    }

    private record Request(
            Operation operation,
            ToolBinder binder,
            Arguments arguments,
            Supplier<List<Operation>> others,
            boolean overCap,
            boolean reopened)
            implements Approver.Request {
        @Override
        public List<Operation> related() {
            return others.get();
        }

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
