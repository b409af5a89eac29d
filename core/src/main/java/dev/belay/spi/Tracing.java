package dev.belay.spi;

import dev.belay.BelayListener;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Connects Belay to a tracing library; {@code belay-opentelemetry} implements it. It is given metadata only. An
 * implementation must be thread-safe and quick. One that throws changes nothing.
 */
public interface Tracing {
    /**
     * Starts a span.
     *
     * @param subject a registered tool's name, or a model's dependency; empty for a task
     * @param parent a span that this object started; null to nest under the calling thread's own span, if it has one
     */
    Span start(Kind kind, String subject, @Nullable Span parent);

    /** What a span covers. A later release may add constants. */
    enum Kind {
        /** A task, from its opening to its end. */
        TASK,
        /** A task's call of a tool, with all its attempts and waits. */
        TOOL,
        /** A task's call of a model, with all its attempts and waits. */
        MODEL,
        /** Work on a request for approval, outside the task that made it. */
        APPROVAL,
        /** Reconciliation or another round of attempts, for recovery or an operator. */
        RECOVERY
    }

    /** One span. It hears the events of the work that it covers, on any thread, and possibly after its end. */
    interface Span extends BelayListener {
        /** False if the span is not sampled, so that Belay can save itself the work of describing it. */
        boolean isRecording();

        /** Sets an attribute, in place of any earlier value. */
        void set(String attribute, String value);

        /** Links to the span in which an operation was recorded, given as a W3C {@code traceparent}. */
        void link(String traceparent);

        /** This span as a W3C {@code traceparent}, to store with a new operation; empty if it has no ids. */
        Optional<String> traceparent();

        /** Makes this the thread's current span, and returns what puts the thread's own back. */
        Runnable makeCurrent();

        /** Ends the span, possibly on another thread than the one that started it. */
        void end();
    }
}
