package dev.belay.internal.runtime;

import dev.belay.BelayEvent;
import dev.belay.Failure;
import dev.belay.spi.agent.AgentTask;
import java.time.Duration;
import java.util.Optional;

/** A request to a model, run like a read. */
record ModelCall(AgentTask.ModelRequest request) implements RepeatableRun.Work {
    static AgentTask.ModelReply make(Call call, AgentTask.ModelRequest request) {
        Result result = new RepeatableRun(
                        call, new ModelCall(request), call.target.policy().maxAttempts())
                .run(Duration.ZERO);
        AgentTask.ModelReply reply = result instanceof Result.Failed failed
                ? new AgentTask.ModelReply(null, failed.failure(), failed.error())
                : new AgentTask.ModelReply(((Result.Returned) result).value(), null, null);
        Object response = reply.response();
        call.trace.events.emit(() -> new BelayEvent.ModelCalled(
                request.dependency(),
                response == null ? 0 : request.inputTokens().applyAsLong(response),
                response == null ? 0 : request.outputTokens().applyAsLong(response),
                call.elapsed(),
                Optional.ofNullable(reply.failure()).map(Failure::failureClass)));
        return reply;
    }

    @Override
    public Job job(int number) {
        return Job.harmless(attempt -> request.send().call());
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
