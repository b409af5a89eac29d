package dev.belay.mcp.server;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Confirmations;
import dev.belay.Effect;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.agent.Agent;
import dev.belay.spi.agent.AgentTask;
import dev.belay.spi.agent.AgentTask.UserAnswer;
import dev.belay.spi.agent.CallResult;
import dev.belay.spi.agent.Message.Call;
import java.io.IOException;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs each call of a host as a task of its own. A server cannot know that a result arrived, so sending a success does not
 * report it. Thread-safe.
 */
final class GuardedCalls implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GuardedCalls.class);

    private final Belay belay;
    private final Set<String> served;
    private final Set<String> reads;
    private final SentResults sent;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "belay-mcp-server");
        thread.setDaemon(true);
        return thread;
    });

    GuardedCalls(Belay belay, List<ToolDefinition> tools, InstantSource clock) {
        this.belay = belay;
        served = tools.stream().map(ToolDefinition::name).collect(Collectors.toSet());
        reads = tools.stream()
                .filter(tool -> tool.effect().isReadOnly())
                .map(ToolDefinition::name)
                .collect(Collectors.toSet());
        sent = new SentResults(clock);
        Future<?> unused = timer.scheduleWithFixedDelay(this::reportIdleConversations, 1, 1, TimeUnit.MINUTES);
    }

    /**
     * Never throws, since the SDK may send an exception's text to the host.
     *
     * @param user gives the user's answer to a confirmation; with {@code OTHER}, the reply has the question
     */
    Reply call(
            Caller caller,
            String tool,
            @Nullable Map<String, Object> arguments,
            @Nullable Map<String, Object> meta,
            Function<Question, UserAnswer> user) {
        try {
            Call call = new Call(null, tool, arguments == null ? "" : Json.MAPPER.writeValueAsString(arguments));
            HostTurn turn = HostTurn.of(caller, meta);
            return reads.contains(tool) ? read(turn.caller(), call) : change(turn, call, user);
        } catch (IOException | RuntimeException e) {
            ExceptionLog.warn(LOG, "A call of " + tool + " failed outside the tool", e);
            return Reply.UNKNOWN;
        }
    }

    private Reply read(Caller caller, Call call) {
        try (AgentTask task = open(caller)) {
            return Reply.of(CallResult.of(task, call, task.call(call.name(), call.arguments())), null);
        }
    }

    private Reply change(HostTurn turn, Call call, Function<Question, UserAnswer> user) {
        reportReceived(turn);
        AgentTask task = open(turn.caller());
        boolean delivered = false;
        try {
            Outcome outcome = callAfterChecks(task, call);
            boolean checkedOrMatched = !task.hasDispatched()
                    && (outcome.status() == Outcome.Status.ALREADY_DONE
                            || call.name().equals(AgentTask.CHECK_OPERATION));
            Question question = questionAbout(task, outcome);
            UserAnswer answer = question == null ? UserAnswer.OTHER : user.apply(question);
            if (question != null && answer != UserAnswer.OTHER) {
                Confirmations confirmations = belay.confirmations(turn.caller());
                outcome = answer == UserAnswer.YES
                        ? confirmations.accept(question.operationId())
                        : confirmations.decline(question.operationId());
                checkedOrMatched = false;
                question = null;
            }
            Reply reply = Reply.of(CallResult.of(task, call, outcome), question);
            remember(turn, outcome, checkedOrMatched);
            // A failure that never arrives can lead to no duplicate.
            delivered = outcome.status() == Outcome.Status.FAILED
                    || (checkedOrMatched && outcome.status() != Outcome.Status.BLOCKED);
            return reply;
        } finally {
            task.close(delivered);
        }
    }

    /**
     * Some blocks are lifted only by a check in the same task, and the host's check was a task of its own. So it is made again
     * here, and counts if it shows what the host was shown.
     */
    private Outcome callAfterChecks(AgentTask task, Call call) {
        Set<String> checked = new HashSet<>();
        while (true) {
            Outcome outcome = task.call(call.name(), call.arguments());
            String inTheWay = outcome.blockedBy().orElse(null);
            if (outcome.status() != Outcome.Status.BLOCKED || inTheWay == null || !checked.add(inTheWay)) {
                return outcome;
            }
            Effect shown = sent.lastChecked(task.caller(), inTheWay);
            if (shown == null || check(task, inTheWay).effect() != shown) {
                return outcome;
            }
        }
    }

    private static @Nullable Question questionAbout(AgentTask task, Outcome outcome) {
        if (outcome.status() != Outcome.Status.AWAITING_APPROVAL || outcome.nextAction() != NextAction.WAIT_FOR_USER) {
            return null;
        }
        // The task may have checked other requests too, and the user's yes is for this one alone.
        TaskReport all = task.report();
        List<TaskReport.Entry> own = all.entries().stream()
                .filter(entry -> entry.outcome().operationId().equals(outcome.operationId()))
                .toList();
        String text = Agent.question(new TaskReport(all.caller(), own, all.stoppedBy()));
        return text.isEmpty() ? null : new Question(outcome.operationId().orElseThrow(), text);
    }

    private void remember(HostTurn turn, Outcome outcome, boolean checkedOrMatched) {
        String id = outcome.operationId().orElse(null);
        // An interrupt means that the host has stopped waiting.
        if (id == null
                || outcome.status() == Outcome.Status.BLOCKED
                || Thread.currentThread().isInterrupted()) {
            return;
        }
        if (checkedOrMatched) {
            sent.checked(turn.caller(), id, outcome.effect());
        } else if (outcome.isDone()) {
            sent.success(turn, id);
        }
    }

    private void reportReceived(HostTurn turn) {
        for (String id : sent.takeReceived(turn)) {
            AgentTask task = open(turn.caller());
            task.close(check(task, id).isDone());
        }
    }

    private void reportIdleConversations() {
        try {
            sent.callers().forEach(caller -> reportReceived(new HostTurn(caller, null)));
        } catch (RuntimeException e) {
            ExceptionLog.warn(LOG, "A success stays unreported until its host checks it", e);
        }
    }

    private static Outcome check(AgentTask task, String operationId) {
        return task.call(AgentTask.CHECK_OPERATION, "{\"operation_id\":\"" + operationId + "\"}");
    }

    private AgentTask open(Caller caller) {
        AgentTask task = belay.agentTask(caller, null);
        task.restrictTo(served);
        return task;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
