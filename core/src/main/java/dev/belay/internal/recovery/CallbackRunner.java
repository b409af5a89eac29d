package dev.belay.internal.recovery;

import dev.belay.Policy;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.attempt.CallContext;
import dev.belay.internal.attempt.Callee;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.TimeSource;

/** Calls the application's callbacks about an operation, each under the default deadline. Thread-safe. */
public final class CallbackRunner {
    private final AttemptRunner runner;
    private final Trace trace;
    private final TimeSource time;

    /** One of the application's callbacks, with its argument. */
    interface Callback {
        void call() throws Exception;
    }

    public CallbackRunner(AttemptRunner runner, Trace trace, TimeSource time) {
        this.runner = runner;
        this.trace = trace;
        this.time = time;
    }

    /** Returns false if the callback threw, hung or could not be started. */
    boolean run(String name, StoredOperation operation, Callback callback) {
        Callee callee = Callee.of(name, Policy.defaults(), time);
        try (CallContext call = runner.open(callee, operation.intent().caller(), null, trace)) {
            AttemptResult result = runner.runCallback(call, name, operation.id(), attempt -> {
                callback.call();
                return null;
            });
            return result instanceof AttemptResult.Returned;
        }
    }
}
