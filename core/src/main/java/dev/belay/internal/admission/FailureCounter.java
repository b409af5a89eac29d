package dev.belay.internal.admission;

import dev.belay.Breaker;
import dev.failsafe.CircuitBreaker;

/**
 * Judges this worker's attempts since a circuit last closed. Failsafe's breakers do the counting. They cannot time the open
 * state as well, because their clock cannot be replaced and their probes belong to one JVM.
 */
final class FailureCounter {
    private final Breaker settings;
    private final CircuitBreaker<Object> inARow;
    private final CircuitBreaker<Object> window;

    /** After a whole window of successes one more changes nothing, so the healthy path takes no lock. */
    private volatile int successesInARow;

    FailureCounter(Breaker settings) {
        this.settings = settings;
        this.inARow = opensAfter(settings.failuresInARow());
        // Failsafe's own ratio would open before the window is full, so this one only keeps the count.
        this.window = opensAfter(settings.window());
    }

    private static CircuitBreaker<Object> opensAfter(int failures) {
        return CircuitBreaker.builder().withFailureThreshold(failures).build();
    }

    void recordSuccess() {
        if (successesInARow < settings.window()) {
            synchronized (this) {
                inARow.recordSuccess();
                window.recordSuccess();
                successesInARow++;
            }
        }
    }

    /** Returns whether the circuit should now open. */
    synchronized boolean recordFailure() {
        successesInARow = 0;
        inARow.recordFailure();
        window.recordFailure();
        return inARow.isOpen()
                || (window.getExecutionCount() >= settings.window()
                        && window.getFailureCount() >= settings.failuresInWindow());
    }
}
