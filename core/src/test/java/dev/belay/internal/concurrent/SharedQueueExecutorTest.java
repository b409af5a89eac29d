package dev.belay.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class SharedQueueExecutorTest {
    /** The jobs of a batch can end only together, so one that is queued behind another would never start. */
    @Test
    void noJobWaitsBehindOneThatBlocks() throws InterruptedException {
        ExecutorService pool = Executors.newCachedThreadPool(Threads.daemons("test"));
        SharedQueueExecutor executor = new SharedQueueExecutor(pool);
        for (int batch = 0; batch < 300; batch++) {
            int jobs = 1 + batch * 7 % 23;
            Phaser together = new Phaser(jobs);
            CountDownLatch ended = new CountDownLatch(jobs);
            for (int i = 0; i < jobs; i++) {
                executor.execute(() -> {
                    together.arriveAndAwaitAdvance();
                    ended.countDown();
                    // A tool may leave its thread's interrupt flag set.
                    if (jobs % 5 == 0) {
                        Thread.currentThread().interrupt();
                    }
                });
            }
            assertThat(ended.await(30, TimeUnit.SECONDS)).isTrue();
        }

        pool.shutdownNow();
        assertThat(pool.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
    }
}
