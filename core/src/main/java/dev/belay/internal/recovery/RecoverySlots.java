package dev.belay.internal.recovery;

import dev.belay.internal.operation.StoredOperation;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;

/**
 * Bounds how many operations recovery works on at once. Work that waits long for the application's code gives its slot
 * back and counts against that code instead, so a hung sink, approver or dependency holds up only its own operations.
 * Thread-safe.
 */
final class RecoverySlots {
    private static final int AT_ONCE = 32;
    private static final Duration SLOW = Duration.ofSeconds(5);

    private final TimeSource time;
    private final Semaphore free = new Semaphore(AT_ONCE);
    private final Map<String, Integer> slowByCallee = new ConcurrentHashMap<>();

    RecoverySlots(TimeSource time) {
        this.time = time;
    }

    /** Waits for a slot, and takes all that are free. Each is then given to {@link #release} or to a {@link Slot}. */
    int takeAll() {
        free.acquireUninterruptibly();
        return 1 + free.drainPermits();
    }

    void release(int slots) {
        free.release(slots);
    }

    /** One operation's slot. */
    final class Slot {
        private final AtomicBoolean held = new AtomicBoolean(true);

        /** Calls the application's code, unless too many calls of it are slow already. The work then waits for a later pass. */
        StoredOperation call(String callee, StoredOperation operation, UnaryOperator<StoredOperation> work) {
            if (slowByCallee.getOrDefault(callee, 0) >= AT_ONCE) {
                return operation;
            }
            AtomicBoolean decided = new AtomicBoolean();
            TimeSource.Alarm alarm = time.schedule(SLOW, () -> {
                if (decided.compareAndSet(false, true)) {
                    slowByCallee.merge(callee, 1, Integer::sum);
                    release();
                }
            });
            try {
                return work.apply(operation);
            } finally {
                alarm.cancel();
                if (!decided.compareAndSet(false, true)) {
                    slowByCallee.merge(callee, -1, Integer::sum);
                }
            }
        }

        void release() {
            if (held.getAndSet(false)) {
                free.release();
            }
        }
    }
}
