package dev.belay.internal.task;

import dev.belay.BelayEvent;
import dev.belay.Failure;
import dev.belay.Policy;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.Callee;
import dev.belay.internal.attempt.Job;
import dev.belay.internal.attempt.RepeatableRun;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.TimeSource;
import dev.belay.spi.Tracing;
import dev.belay.spi.agent.AgentTask;
import java.time.Duration;
import java.util.Optional;

/** Sends requests to models, with the same admission, deadline and retries as a read. Thread-safe. */
public final class ModelCalls {
    private final AttemptRunner runner;
    private final Policy policy;
    private final TimeSource time;

    public ModelCalls(AttemptRunner runner, Policy policy, TimeSource time) {
        this.runner = runner;
        this.policy = policy;
        this.time = time;
    }

    AgentTask.ModelReply call(TaskContext task, AgentTask.ModelRequest request) {
        task.contractVersion = request.contract();
        try (Trace span = task.startSpan(Tracing.Kind.MODEL, request.dependency());
                CallContext call = task.openCall(runner, Callee.of(request.dependency(), policy, time), span, true)) {
            AttemptResult result =
                    new RepeatableRun(runner, call, new Sending(request), policy.maxAttempts()).run(Duration.ZERO);
            AgentTask.ModelReply reply = result instanceof AttemptResult.Failed failed
                    ? new AgentTask.ModelReply(null, failed.failure(), failed.error())
                    : new AgentTask.ModelReply(((AttemptResult.Returned) result).value(), null, null);
            Object response = reply.response();
            call.emit(() -> new BelayEvent.ModelCalled(
                    request.dependency(),
                    response == null ? 0 : request.inputTokens().applyAsLong(response),
                    response == null ? 0 : request.outputTokens().applyAsLong(response),
                    call.elapsed(),
                    Optional.ofNullable(reply.failure()).map(Failure::failureClass)));
            return reply;
        }
    }

    private record Sending(AgentTask.ModelRequest request) implements RepeatableRun.Work {
        @Override
        public Job job(int number) {
            return Job.interruptible(attempt -> request.send().call());
        }

        @Override
        public boolean mayRepeat() {
            return request.repeatable().getAsBoolean();
        }

        @Override
        public long estimatedTokens() {
            return request.estimatedTokens();
        }

        @Override
        public long usedTokens(Object response) {
            return request.inputTokens().applyAsLong(response)
                    + request.outputTokens().applyAsLong(response);
        }
    }
}
