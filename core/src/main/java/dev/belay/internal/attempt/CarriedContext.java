package dev.belay.internal.attempt;

import dev.belay.ContextCarrier;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.ExceptionLog;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A task's captured context and a call's span, while they are set on a tool's thread. */
final class CarriedContext {
    private static final Logger LOG = LoggerFactory.getLogger(CarriedContext.class);

    private final List<Runnable> resets = new ArrayList<>(0);
    private Runnable leaveSpan = () -> {};

    /** Returns false if a carrier failed. The tool must then not run, since it might run as someone else. */
    boolean restore(List<ContextCarrier.Snapshot> context, Trace trace) {
        try {
            for (ContextCarrier.Snapshot snapshot : context) {
                resets.add(snapshot.restore());
            }
            // Last, since a carrier may bring the caller's span along.
            leaveSpan = trace.makeCurrent();
            return true;
        } catch (Throwable e) {
            ExceptionLog.warn(LOG, "A context carrier threw, so the tool was not run", e);
            return false;
        }
    }

    void close() {
        leaveSpan.run();
        for (int i = resets.size() - 1; i >= 0; i--) {
            try {
                resets.get(i).run();
            } catch (Throwable e) {
                ExceptionLog.warn(LOG, "A context carrier could not put a thread's own context back", e);
            }
        }
    }
}
