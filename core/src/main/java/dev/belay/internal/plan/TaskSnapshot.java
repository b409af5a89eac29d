package dev.belay.internal.plan;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.operation.Reporting;
import dev.belay.internal.operation.StoredOperation;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a task knows at one moment, as far as it bears on one call. Immutable.
 *
 * @param known by operation id
 * @param reply the name that an operation would have for this reply of the model
 * @param stops what has happened in the task that stops its other side effects, oldest first
 * @param lastAnswer what an equal call was last told
 * @param succeededSince whether any call has succeeded since that answer, which could change it
 */
public record TaskSnapshot(
        String taskId,
        String reply,
        Map<String, Knowledge> known,
        List<Stop> stops,
        @Nullable Outcome lastAnswer,
        boolean succeededSince) {

    /**
     * What a task knows of one operation.
     *
     * @param toldEffect the effect that it was last told on matching or checking the operation; null if it has done neither
     * @param inDoubt whether it last knew the operation as unknown
     * @param unsettled whether it last knew the operation as unsettled
     * @param justConfirmed whether its doubt turned out to be a success during the model's current reply
     */
    public record Knowledge(@Nullable Effect toldEffect, boolean inDoubt, boolean unsettled, boolean justConfirmed) {
        static final Knowledge NOTHING = new Knowledge(null, false, false, false);
    }

    /**
     * One reason for which a task's side effects stop.
     *
     * @param operationId null if the call was refused before it became an operation
     */
    public record Stop(BlockRule rule, @Nullable String operationId, CallIdentity call, Subjects subjects) {
        boolean isDoubt() {
            return rule == BlockRule.TASK_HAS_DOUBT || rule == BlockRule.DOUBT_UNCHECKED;
        }
    }

    Knowledge knowledgeOf(StoredOperation operation) {
        return known.getOrDefault(operation.id(), Knowledge.NOTHING);
    }

    /**
     * Whether it has succeeded and this task has not been told. If this task last knew it as unsettled, it is not
     * enough that another task has reported it.
     */
    boolean isUnseenSuccess(StoredOperation operation) {
        Knowledge its = knowledgeOf(operation);
        Reporting reporting = operation.reporting();
        boolean isNews = (reporting.reportedAt() == null || its.unsettled()) && !taskId.equals(reporting.seenBy());
        return operation.state() == OperationState.SUCCEEDED
                && its.toldEffect() != Effect.APPLIED
                && (its.inDoubt() || isNews);
    }

    /** Whether this task was the last to ask for the operation. */
    boolean askedFor(StoredOperation operation) {
        return taskId.equals(operation.reporting().task());
    }
}
