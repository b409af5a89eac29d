package dev.belay.internal.task;

import dev.belay.Caller;
import dev.belay.LedgerException;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.internal.command.UserConfirmations;
import dev.belay.internal.ledger.sql.Deadline;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.CallIdentity;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.OperationStore;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.agent.AgentTask.UserAnswer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ties a user's plain yes or no to the question that it answers. The ledger records which question the conversation's last
 * answer held, so that the next message can come to any worker, and after a restart. Thread-safe.
 */
@SuppressWarnings("try") // A deadline's scope is only opened and closed.
public final class UserAnswers {
    private static final Logger LOG = LoggerFactory.getLogger(UserAnswers.class);

    private final UserConfirmations confirmations;
    private final OperationStore store;
    private final ToolVersions versions;
    private final TaskReports reports;

    /**
     * Conversations whose last message could not be recorded, so that the ledger may still show their question as the
     * latest.
     */
    private final Set<Caller> behind = ConcurrentHashMap.newKeySet();

    public UserAnswers(
            UserConfirmations confirmations, OperationStore store, ToolVersions versions, TaskReports reports) {
        this.confirmations = confirmations;
        this.store = store;
        this.versions = versions;
        this.reports = reports;
    }

    Optional<Outcome> answer(TaskContext task, UserAnswer answer) {
        try {
            List<StoredOperation> open;
            Optional<StoredOperation> answered;
            try (Deadline.Scope unused = reports.briefDeadline()) {
                catchUp(task.caller);
                open = confirmations.open(task.caller);
                List<StoredOperation> justAsked = justAsked(open);
                answered = justAsked.stream()
                        .filter(request ->
                                justAsked.size() == 1 && answer != UserAnswer.OTHER && isOffered(task, request))
                        .findFirst();
                if (answered.isEmpty()) {
                    justAsked.forEach(this::leaveUnanswered);
                }
                if (answer == UserAnswer.OTHER) {
                    // The message may have been meant as a yes, and the model may say that it is done.
                    justAsked.stream()
                            .filter(request -> isOffered(task, request))
                            .forEach(task.state::toRemindUser);
                }
            }
            // One question at a time can be answered with a plain yes, so the oldest is asked first.
            open.stream()
                    .filter(request -> isOffered(task, request) && !answered.equals(Optional.of(request)))
                    .filter(request ->
                            answer != UserAnswer.OTHER || request.consent().user() == Consent.User.NOT_ASKED)
                    .findFirst()
                    .ifPresent(task.state::toTellUser);
            return answered.map(request -> settle(task, request, answer));
        } catch (LedgerException e) {
            behind.add(task.caller);
            ExceptionLog.warn(LOG, "A task opens without its conversation's questions", e);
            return Optional.empty();
        }
    }

    /**
     * Records, for every conversation that is behind, that its question is no longer the last thing that the user read.
     */
    public void catchUp() {
        List.copyOf(behind).forEach(this::catchUp);
    }

    private void catchUp(Caller caller) {
        if (behind.contains(caller)) {
            justAsked(confirmations.open(caller)).forEach(this::leaveUnanswered);
            behind.remove(caller);
        }
    }

    private static List<StoredOperation> justAsked(List<StoredOperation> open) {
        return open.stream()
                .filter(request -> request.consent().user() == Consent.User.JUST_ASKED)
                .toList();
    }

    /** From now on a plain yes or no is not taken as the answer to this question. */
    private void leaveUnanswered(StoredOperation request) {
        store.update(request, new OperationEvent.QuestionPassed());
    }

    private boolean isOffered(TaskContext task, StoredOperation request) {
        return task.offeredTools.contains(versions.nameOf(request));
    }

    private Outcome settle(TaskContext task, StoredOperation request, UserAnswer answer) {
        task.state.dispatched(reports.actionOf(request), request);
        Outcome outcome = answer == UserAnswer.YES
                ? confirmations.accept(task.caller, request.id(), task.scope)
                : confirmations.decline(task.caller, request.id());
        StoredOperation after = store.get(request.id()).orElse(request);
        if (after.awaitsConfirmation()) {
            leaveUnanswered(after);
        } else if (answer == UserAnswer.NO) {
            outcome = outcome.toBuilder().nextAction(NextAction.CONTINUE).build();
        }
        task.state.answered(CallIdentity.of(request), null, after, outcome);

        return outcome;
    }

    /** If this cannot be written, the user's yes confirms nothing, and they are asked again. */
    void delivered(Caller caller, Set<String> operationIds) {
        OperationEvent delivered = new OperationEvent.QuestionDelivered(operationIds.size() == 1);
        try (Deadline.Scope unused = reports.briefDeadline()) {
            catchUp(caller);
            operationIds.forEach(id -> store.get(id)
                    .filter(request -> request.belongsTo(caller))
                    .ifPresent(request -> store.update(request, delivered)));
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "A question was delivered, but a plain yes will not answer it", e);
        }
    }
}
