package dev.belay.internal.runtime;

import dev.belay.BelayEvent;
import dev.belay.BelayListener;
import dev.belay.Outcome;
import dev.belay.spi.ExceptionLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes events to the listeners, and keeps their failures to themselves. */
final class Events {
    private static final Logger LOG = LoggerFactory.getLogger(Events.class);

    private final List<BelayListener> listeners;

    Events(List<BelayListener> listeners) {
        this.listeners = List.copyOf(listeners);
    }

    static BelayEvent called(String tool, Outcome outcome, Duration took) {
        return new BelayEvent.Called(
                tool, outcome.operationId(), outcome.status(), outcome.effect(), outcome.failureClass(), took);
    }

    Events and(BelayListener another) {
        List<BelayListener> all = new ArrayList<>(listeners);
        all.add(another);
        return new Events(all);
    }

    /** The event is built only if someone listens. */
    void emit(Supplier<BelayEvent> source) {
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
}
