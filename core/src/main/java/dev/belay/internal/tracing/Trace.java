package dev.belay.internal.tracing;

import dev.belay.BelayEvent;
import dev.belay.BelayListener;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.internal.operation.Intent;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.Tracing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where one piece of work reports: to the listeners, and to its span if it has one. It keeps a tracing library's failures
 * to itself. Without tracing there is only the root instance, so a call allocates nothing for it.
 */
public final class Trace implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Trace.class);
    private static final Pattern TRACEPARENT = Pattern.compile("00-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}");

    /** The application's listeners, and the span. */
    private final List<BelayListener> listeners;

    private final @Nullable Source source;
    private final Tracing.@Nullable Span span;
    private @Nullable Runnable restoreOuterSpan;
    private @Nullable String linked;

    private record Source(Tracing tracing, ArgumentHashes hashes, List<BelayListener> listeners) {}

    private Trace(
            List<BelayListener> listeners, @Nullable Source source, Tracing.@Nullable Span span, boolean current) {
        this.listeners = listeners;
        this.source = source;
        this.span = span;
        restoreOuterSpan = current ? makeCurrent() : null;
    }

    /** The instance that all others start from. It has no span. */
    public static Trace root(@Nullable Tracing tracing, ArgumentHashes hashes, List<BelayListener> listeners) {
        Source source = tracing == null ? null : new Source(tracing, hashes, listeners);
        return new Trace(listeners, source, null, false);
    }

    /** The trace id in a stored {@code traceparent}. */
    public static Optional<String> idIn(@Nullable String traceparent) {
        return Optional.ofNullable(traceparent)
                .map(TRACEPARENT::matcher)
                .filter(Matcher::matches)
                .map(parts -> parts.group(1));
    }

    /** Starts a span, which is this thread's current one until it is closed. A task's is not: any thread may end it. */
    public Trace start(Tracing.Kind kind, String subject) {
        if (source == null) {
            return this;
        }
        try {
            Tracing.Span child = source.tracing().start(kind, subject, span);
            List<BelayListener> all = new ArrayList<>(source.listeners());
            all.add(child);
            return new Trace(all, source, child, kind != Tracing.Kind.TASK);
        } catch (Throwable e) {
            ignore(e);
            return new Trace(source.listeners(), source, null, false);
        }
    }

    /** The event is built only if someone listens. A listener's failure goes no further. */
    public void emit(Supplier<BelayEvent> source) {
        if (listeners.isEmpty()) {
            return;
        }
        BelayEvent event = source.get();
        for (BelayListener listener : listeners) {
            try {
                listener.onEvent(event);
            } catch (Throwable e) {
                ExceptionLog.warn(LOG, "A listener threw, and was ignored", e);
            }
        }
    }

    public static BelayEvent called(String tool, Outcome outcome, Duration took) {
        return new BelayEvent.Called(
                tool, outcome.operationId(), outcome.status(), outcome.effect(), outcome.failureClass(), took);
    }

    /** Returns what puts the thread's own span back. */
    public Runnable makeCurrent() {
        Runnable reset = span == null ? null : fromSpan(Tracing.Span::makeCurrent);
        return reset == null ? () -> {} : () -> onSpan(unused -> reset.run());
    }

    public void versions(@Nullable String contract, @Nullable String prompt) {
        if (span != null && contract != null) {
            onSpan(span -> span.set("belay.contract.version", contract));
        }
        if (span != null && prompt != null) {
            onSpan(span -> span.set("belay.prompt.version", prompt));
        }
    }

    public void stoppedBy(@Nullable FailureClass reason) {
        if (span != null && reason != null) {
            onSpan(span -> span.set("belay.stopped_by", reason.name()));
        }
    }

    /** Only a span that is recorded makes a read pay for its fingerprint. */
    public void arguments(Supplier<String> fingerprint) {
        if (span == null) {
            return;
        }
        ArgumentHashes hashes = Objects.requireNonNull(source).hashes();
        onSpan(span -> {
            if (span.isRecording()) {
                span.set("belay.arguments.hash", hashes.of(fingerprint.get()));
            }
        });
    }

    /** Ties the span to an operation, and so to the span that the operation was recorded in. */
    public void concerns(Intent operation) {
        if (span == null) {
            return;
        }
        arguments(operation::fingerprint);
        String origin = operation.trace();
        if (origin != null && !origin.equals(linked) && !origin.equals(traceparent())) {
            linked = origin;
            onSpan(span -> span.link(origin));
        }
    }

    /** Checked, since a text that the database refused would keep the operation from being recorded. */
    @Nullable
    public String traceparent() {
        String traceparent = fromSpan(span -> span.traceparent().orElse(null));
        return idIn(traceparent).isPresent() ? traceparent : null;
    }

    /** Records the end on the span alone. Listeners count calls, and work outside a task is no call. */
    public void endedOutsideATask(String tool, Outcome outcome, Duration took) {
        onSpan(span -> span.onEvent(called(tool, outcome, took)));
    }

    /** Puts back the span that was current when this one started, so that any thread may close this one. */
    public void leaveThread() {
        if (restoreOuterSpan != null) {
            restoreOuterSpan.run();
            restoreOuterSpan = null;
        }
    }

    /** After {@link #leaveThread}, makes the span current on this thread until it is closed. */
    public void enterThread() {
        restoreOuterSpan = makeCurrent();
    }

    @Override
    public void close() {
        leaveThread();
        onSpan(Tracing.Span::end);
    }

    private void onSpan(Consumer<Tracing.Span> action) {
        if (span != null) {
            try {
                action.accept(span);
            } catch (Throwable e) {
                ignore(e);
            }
        }
    }

    private <T> @Nullable T fromSpan(Function<Tracing.Span, @Nullable T> question) {
        try {
            return span == null ? null : question.apply(span);
        } catch (Throwable e) {
            ignore(e);
            return null;
        }
    }

    private static void ignore(Throwable error) {
        ExceptionLog.warn(LOG, "Tracing threw, and was ignored", error);
    }
}
