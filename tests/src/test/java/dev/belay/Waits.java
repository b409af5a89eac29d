package dev.belay;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionFactory;

/** Waits for another thread or process. */
public final class Waits {
    private Waits() {}

    public static void until(Callable<Boolean> condition) {
        eventually().until(condition);
    }

    /** The limit is only there to end a test that has failed. */
    public static ConditionFactory eventually() {
        return await().pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofMinutes(3));
    }
}
