package dev.belay.spi.agent;

import dev.belay.Attempt;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.ToolResult;
import dev.belay.internal.Hashes;
import dev.belay.internal.wording.YesOrNo;
import dev.belay.spi.agent.AgentTask.UserAnswer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A turn's part in a confirmation: it takes the user's answer to the last question, and notes the ones it asks. Thread-safe. */
final class ChatConfirmation {
    /** Mistral takes no other length of id. */
    private static final int CALL_ID_LENGTH = 9;

    /** How many tools each conversation is running. A turn that starts meanwhile may be a tool's, on a thread of its own. */
    private static final Map<Caller, Integer> RUNNING_TOOLS = new ConcurrentHashMap<>();

    private final AgentTask task;
    private final boolean enabled;
    private final AtomicReference<@Nullable UserAnswer> untaken = new AtomicReference<>();
    private volatile boolean facesUser;
    private volatile @Nullable String declined;

    /** Unless it is enabled, no tool asks for a confirmation, and this does nothing. */
    ChatConfirmation(AgentTask task, boolean enabled) {
        this.task = task;
        this.enabled = enabled;
    }

    void userWrote(@Nullable String message) {
        Caller caller = task.caller();
        facesUser = enabled && Attempt.current().isEmpty() && !RUNNING_TOOLS.containsKey(caller);
        if (facesUser) {
            untaken.set(message == null ? UserAnswer.OTHER : read(message, caller));
        }
    }

    boolean facesUser() {
        return facesUser;
    }

    private static UserAnswer read(String message, Caller caller) {
        if (YesOrNo.isNo(message, caller)) {
            return UserAnswer.NO;
        }
        return YesOrNo.isYes(message, caller) ? UserAnswer.YES : UserAnswer.OTHER;
    }

    <T> T runningTool(Supplier<T> tool) {
        if (!enabled) {
            return tool.get();
        }
        RUNNING_TOOLS.merge(task.caller(), 1, Integer::sum);
        try {
            return tool.get();
        } finally {
            RUNNING_TOOLS.computeIfPresent(task.caller(), (caller, count) -> count == 1 ? null : count - 1);
        }
    }

    /**
     * Settles the question that the user has answered, once. What came of it is given as the result of a check, since a tool's
     * output belongs in the tool role, and providers take a result only after a call.
     */
    @Nullable
    CallResult takeAnswer() {
        UserAnswer answer = untaken.getAndSet(null);
        Outcome outcome = answer == null
                ? null
                : runningTool(() -> task.answerQuestion(answer)).orElse(null);
        if (outcome == null) {
            return null;
        }
        String id = outcome.operationId().orElse("");
        declined = answer == UserAnswer.NO ? id : null;
        Message.Call check = new Message.Call(
                Hashes.of(id).substring(0, CALL_ID_LENGTH),
                AgentTask.CHECK_OPERATION,
                "{\"operation_id\":\"" + id + "\"}");
        return new CallResult(
                check,
                new ToolResult<>(outcome, Optional.empty()),
                task.inputLimits().shownResultBytes());
    }

    /** For a turn that ended before its first request: its message settles nothing, and the next one is not the answer. */
    void dropAnswer() {
        if (untaken.getAndSet(null) != null) {
            task.answerQuestion(UserAnswer.OTHER);
        }
    }

    /** Whether the user has just said no to it. */
    boolean wasDeclined(TaskReport.Entry entry) {
        return entry.outcome().status() == Outcome.Status.FAILED
                && entry.outcome()
                        .operationId()
                        .filter(id -> id.equals(declined))
                        .isPresent();
    }

    /** A blocked call has another operation's id, and nobody can agree to arguments that cannot be shown. */
    static boolean isQuestion(TaskReport.Entry entry) {
        return entry.awaitsConfirmation()
                && entry.outcome().status() == Outcome.Status.AWAITING_APPROVAL
                && entry.arguments().isPresent();
    }

    /** A question that only another agent reads is not delivered. */
    void delivered(List<TaskReport.Entry> questions) {
        if (facesUser) {
            Set<String> ids = questions.stream()
                    .flatMap(entry -> entry.outcome().operationId().stream())
                    .collect(Collectors.toSet());
            task.questionsDelivered(ids);
        }
    }
}
