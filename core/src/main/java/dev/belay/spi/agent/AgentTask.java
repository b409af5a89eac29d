package dev.belay.spi.agent;

import dev.belay.BelayEvent;
import dev.belay.Budget;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.InputLimits;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.ToolResult;
import dev.belay.spi.Invocation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A task with what a turn of an agent needs, from {@code Belay.agentTask}. Only Belay implements it, so it may gain
 * methods. Thread-safe.
 */
public interface AgentTask extends Task {
    /** The control tool that finds out what became of an operation. */
    String CHECK_OPERATION = "check_operation";

    /** The control tool that does a succeeded operation a second time. */
    String REPEAT_OPERATION = "repeat_operation";

    /** The control tool that gives up an operation that has not been carried out. */
    String WITHDRAW_OPERATION = "withdraw_operation";

    /** Confines the task to these tools, and the control tools to their operations. Call it first. */
    void restrictTo(Set<String> tools);

    /** Names the version of the application's prompt, for the task's spans. */
    void promptVersion(@Nullable String version);

    /**
     * As {@link #call(String, String)}, with the framework's injected values, and with the result object of a fresh
     * success.
     */
    ToolResult<Object> call(String tool, @Nullable String arguments, Invocation invocation);

    /** Makes these calls one after another, and returns a result for each. Reads need fewer switches of thread this way. */
    List<ToolResult<Object>> callInOrder(List<Message.Call> calls, Invocation invocation);

    /** Answers a call that the adapter will not pass on, so that it still shows in the report. */
    Outcome refuse(String tool, @Nullable String arguments, boolean cutOff, String message);

    /**
     * The conversation's operations that are unresolved or unreported, oldest first, without outputs. The caller must
     * show them to the model: most then count as reported when the task ends normally.
     */
    List<Outcome> carriedOver();

    /** What a user's whole message is, as an answer to a question of Belay's. */
    enum UserAnswer {
        YES,
        NO,
        OTHER
    }

    /**
     * Takes in the user's message. Call it once in every turn, before {@link #carriedOver}. If the conversation's last answer
     * held exactly one question, a yes runs that operation and a no gives it up. No later message can answer that question.
     *
     * @return what came of the operation, which the caller must show to the model; empty if none was settled
     */
    Optional<Outcome> answerQuestion(UserAnswer answer);

    /** Names the operations whose questions the user will read. It counts if the task then ends normally. */
    void questionsDelivered(Set<String> operationIds);

    /** Marks a new reply of the model. Calls of one reply are not repairs of one another. */
    void nextRound();

    /**
     * Sends a request to a model with the same admission, deadline, classification and backoff as a read. It blocks; the
     * request runs on another thread, and a {@code CompletableFuture} that it returns is waited for, and cancelled at the
     * deadline or with the task.
     */
    ModelReply callModel(ModelRequest request);

    /**
     * Ends the task normally.
     *
     * @param delivered whether its answer told the user something. If not, its successes stay unreported.
     */
    void close(boolean delivered);

    /** Whether this task has entered a side effect or put one up for approval. */
    boolean hasDispatched();

    /** Records why the task is ending early. Later tool calls are refused if the reason is {@code BUDGET_EXHAUSTED}. */
    void stop(FailureClass reason);

    /** Why the task should make no further model request: it was stopped or cancelled, or its time is up. */
    Optional<FailureClass> stoppedBy();

    Budget budget();

    InputLimits inputLimits();

    /** Belay's threads. */
    Executor executor();

    /** Tells the listeners, and the task's span. */
    void emit(BelayEvent event);

    /**
     * One request to a model.
     *
     * @param dependency names its breaker, limits and classifiers
     * @param contract the version of the contract that it carries
     * @param estimatedTokens for admission
     * @param send makes one attempt
     * @param repeatable whether another attempt may follow; not once a stream has emitted
     * @param inputTokens reads the real count from a response
     * @param outputTokens likewise
     */
    record ModelRequest(
            String dependency,
            String contract,
            long estimatedTokens,
            Callable<?> send,
            BooleanSupplier repeatable,
            ToLongFunction<Object> inputTokens,
            ToLongFunction<Object> outputTokens) {}

    /**
     * How a request to a model ended.
     *
     * @param response null if it failed
     * @param failure null if it succeeded
     * @param error the last exception; null if it succeeded, was refused or timed out
     */
    record ModelReply(
            @Nullable Object response,
            @Nullable Failure failure,
            @Nullable Throwable error) {}
}
