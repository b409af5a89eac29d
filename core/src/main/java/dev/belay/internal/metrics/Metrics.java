package dev.belay.internal.metrics;

import dev.belay.BelayEvent;
import dev.belay.BelayListener;
import dev.belay.DependencyHealth;
import dev.belay.Failure;
import dev.belay.OperationState;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.Meters;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** Turns events into counts and durations, and keeps the gauges registered. Thread-safe. */
public final class Metrics implements BelayListener, AutoCloseable {
    private static final String NONE = "none";

    private final Meters meters;
    private final LabelNames names;
    private final Supplier<List<DependencyHealth>> health;
    private final Map<Key, LongConsumer> counters = new ConcurrentHashMap<>();
    private final Map<Key, Consumer<Duration>> timers = new ConcurrentHashMap<>();
    private final Map<Key, Runnable> gauges = new ConcurrentHashMap<>();
    private boolean closed; // Guarded by this.

    private record Key(Metric metric, List<String> labels) {
        Meters.Series series() {
            return metric.with(labels);
        }
    }

    public Metrics(Meters meters, Set<String> tools, Supplier<List<DependencyHealth>> health) {
        this.meters = meters;
        this.names = new LabelNames(tools);
        this.health = health;
    }

    @Override
    public void onEvent(BelayEvent event) {
        String subject = names.label(event.subject());
        if (event instanceof BelayEvent.Called call) {
            called(subject, call);
        } else if (event instanceof BelayEvent.ModelCalled call) {
            modelCalled(subject, call);
        } else if (event instanceof BelayEvent.Attempted attempt) {
            add(Metric.ATTEMPTS, 1, subject, label(attempt.failure().map(Failure::failureClass)));
            add(Metric.REQUESTS, attempt.requests(), subject);
            add(Metric.RETRIES, attempt.number() > 1 ? 1 : 0, subject);
        } else if (event instanceof BelayEvent.DuplicatePrevented duplicate) {
            add(Metric.DUPLICATES, 1, subject, duplicate.status().name());
        } else if (event instanceof BelayEvent.Waiting wait) {
            time(Metric.WAITS, wait.duration(), subject);
        } else if (event instanceof BelayEvent.Validated check) {
            add(Metric.VALIDATIONS, 1, subject, check.part().name(), label(check.failureClass()));
        } else if (event instanceof BelayEvent.Reconciled reconciled) {
            add(Metric.RECONCILIATIONS, 1, subject, reconciled.answer().name());
        } else if (event instanceof BelayEvent.Transitioned change) {
            add(
                    Metric.TRANSITIONS,
                    1,
                    subject,
                    label(change.from()),
                    change.to().name());
        }
    }

    private void called(String tool, BelayEvent.Called call) {
        add(Metric.CALLS, 1, tool, call.status().name(), call.effect().name(), label(call.failureClass()));
        time(Metric.CALL_DURATION, call.took(), tool);
    }

    private void modelCalled(String model, BelayEvent.ModelCalled call) {
        add(Metric.MODEL_CALLS, 1, model, label(call.failureClass()));
        time(Metric.MODEL_DURATION, call.took(), model);
        add(Metric.TOKENS, call.inputTokens(), model, "input");
        add(Metric.TOKENS, call.outputTokens(), model, "output");
        if (model.equals(call.subject())) {
            watchBreaker(model);
        }
    }

    public void watchBreaker(String dependency) {
        gauge(Metric.BREAKER, () -> breakerState(dependency), dependency);
    }

    private double breakerState(String dependency) {
        for (DependencyHealth each : health.get()) {
            if (each.dependency().equals(dependency)) {
                return switch (each.breaker()) {
                    case CLOSED, OFF -> 0;
                    case HALF_OPEN -> 1;
                    case OPEN -> 2;
                };
            }
        }
        // Nothing has called it yet.
        return 0;
    }

    public void watchBacklog(CachedBacklog backlog) {
        gauge(Metric.LEDGER, () -> backlog.isReadable() ? 1 : 0);
        for (OperationState state : OperationState.values()) {
            if (!state.isSettled()) {
                gauge(Metric.UNRESOLVED, () -> backlog.count(state), state.name());
                gauge(Metric.OLDEST, () -> backlog.oldestSeconds(state), state.name());
            }
        }
    }

    private void add(Metric metric, long amount, String... labels) {
        counters.computeIfAbsent(new Key(metric, List.of(labels)), key -> meters.counter(key.series()))
                .accept(amount);
    }

    private void time(Metric metric, Duration duration, String... labels) {
        timers.computeIfAbsent(new Key(metric, List.of(labels)), key -> meters.timer(key.series()))
                .accept(duration);
    }

    private synchronized void gauge(Metric metric, DoubleSupplier reading, String... labels) {
        if (!closed) {
            gauges.computeIfAbsent(new Key(metric, List.of(labels)), key -> meters.gauge(key.series(), reading));
        }
    }

    private static String label(Optional<? extends Enum<?>> value) {
        return value.isPresent() ? value.get().name() : NONE;
    }

    /** Removes the gauges, which would otherwise go on describing a closed Belay. */
    @Override
    public synchronized void close() {
        closed = true;
        for (Runnable removal : gauges.values()) {
            try {
                removal.run();
            } catch (RuntimeException e) {
                ExceptionLog.log("A gauge could not be removed", e);
            }
        }
    }
}
