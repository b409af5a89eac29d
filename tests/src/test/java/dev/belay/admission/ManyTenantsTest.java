package dev.belay.admission;

import static dev.belay.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Limits;
import dev.belay.Limits.Rate;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.annotations.ReadOnly;
import dev.belay.support.Slow;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ManyTenantsTest {
    /** More than the heap could remember. Run with {@code -Dbelay.tenants=1000000} for a longer proof. */
    private static final int TENANTS = Integer.getInteger("belay.tenants", 250_000);

    static class Echo {
        @Tool("Answer at once")
        @ReadOnly
        boolean echo() {
            return true;
        }
    }

    @Test
    @Slow
    void anyNumberOfTenantsFitsInASmallHeapAndAFloodingOneIsNotForgotten() throws IOException {
        Process process = WorkerProcess.launch(ManyTenantsTest.class, Integer.toString(TENANTS));
        try {
            assertThat(process.inputReader(UTF_8).readLine()).isEqualTo(TENANTS + " others, 1 of the flood");
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void aTenantIsForgottenOnceItsUseHasDrainedAndNoSooner() {
        VirtualClock clock = new VirtualClock();
        try (Belay belay = onceADay().time(clock).build()) {
            WeakReference<String> early = useOnce(belay);
            clock.advance(Duration.ofHours(20));
            assertThat(successes(belay, "late")).isOne();
            clock.advance(Duration.ofHours(5));

            until(() -> {
                successes(belay, UUID.randomUUID().toString());
                System.gc();
                return early.refersTo(null);
            });

            assertThat(successes(belay, "late")).isZero();
        }
    }

    private static WeakReference<String> useOnce(Belay belay) {
        String tenant = UUID.randomUUID().toString();
        assertThat(successes(belay, tenant)).isOne();
        return new WeakReference<>(tenant);
    }

    private static Belay.Builder onceADay() {
        return Belay.builder()
                .tools(new Echo())
                .policy(Policy.defaults().onCallerThread())
                .limits("echo", Limits.defaults().withTenantRequests(Rate.of(1, Duration.ofDays(1))));
    }

    public static void main(String[] arguments) {
        try (Belay belay = onceADay().build()) {
            int others = 0;
            int flood = 0;
            int tenants = Integer.parseInt(arguments[0]);
            for (int i = 0; i < tenants; i++) {
                others += successes(belay, "tenant-" + i);
                flood += i % 100 == 0 ? successes(belay, "flood") : 0;
            }
            System.out.println(others + " others, " + flood + " of the flood");
        }
    }

    private static int successes(Belay belay, String tenant) {
        try (Task task = belay.task(Caller.conversation(tenant).withTenant(tenant))) {
            return task.call("echo", "{}").isDone() ? 1 : 0;
        }
    }
}
