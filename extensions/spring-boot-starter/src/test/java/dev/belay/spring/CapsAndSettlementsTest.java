package dev.belay.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Operation;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.Task;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

class CapsAndSettlementsTest {
    @TempDir
    Path directory;

    static class Credits {
        @Tool
        @SideEffect(label = "Credit {amount}")
        public void giveCredit(int amount) {}
    }

    private ApplicationContextRunner capped(String... properties) {
        return Apps.withLedgerIn(directory)
                .withBean(Credits.class)
                .withPropertyValues("belay.caps.daily.tool=giveCredit", "belay.caps.daily.period=24h")
                .withPropertyValues(properties);
    }

    private static Outcome credit(ApplicationContext context, String principal, int amount) {
        Caller caller = Caller.conversation(UUID.randomUUID().toString()).withPrincipal(principal);
        try (Task task = context.getBean(Belay.class).task(caller)) {
            return task.call("giveCredit", "{\"amount\":" + amount + "}");
        }
    }

    @Test
    void aSumIsCappedForEachPrincipal() {
        capped("belay.caps.daily.sum-of=amount", "belay.caps.daily.limit=500", "belay.caps.daily.per=principal")
                .run(context -> {
                    assertThat(credit(context, "u-1", 400).status()).isEqualTo(Status.SUCCEEDED);
                    assertThat(credit(context, "u-1", 101).status()).isEqualTo(Status.FAILED);
                    assertThat(credit(context, "u-2", 101).status()).isEqualTo(Status.SUCCEEDED);
                });
    }

    @Test
    void aCallOverACountGoesToAPersonAndTheHandlerHearsOfItAfterARestart() {
        CountDownLatch failed = new CountDownLatch(1);
        CompletableFuture<Operation> heard = new CompletableFuture<>();
        ApplicationContextRunner application = capped(
                "belay.caps.daily.count=1",
                "belay.caps.daily.else-approval=true",
                "belay.timing.lease=1s",
                "belay.timing.recovery-interval=100ms");
        application
                .withBean(SettlementHandler.class, () -> operation -> {
                    failed.countDown();
                    throw new IllegalStateException("The mail server is down");
                })
                .run(context -> {
                    credit(context, "u-1", 5);
                    Outcome second = credit(context, "u-2", 7);
                    assertThat(second.status()).isEqualTo(Status.AWAITING_APPROVAL);

                    context.getBean(Belay.class)
                            .operations()
                            .approve(second.operationId().orElseThrow(), "ops");
                    assertThat(failed.await(2, TimeUnit.MINUTES)).isTrue();
                });

        application
                .withBean(SettlementHandler.class, () -> heard::complete)
                .run(context ->
                        assertThat(heard.get(2, TimeUnit.MINUTES).notice()).contains("Credit 7", "done"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            limit=500 | either count, or both sum-of and limit
            count=5 sum-of=amount limit=500 | either count, or both sum-of and limit
            count=-1 | must not be negative
            sum-of=amuont limit=500 | amuont
            tool=give-credit count=5 | names no registered tool
            """)
    void aWrongCapNamesItsProperty(String properties, String problem) {
        capped(properties.replaceAll("\\S+", "belay.caps.daily.$0").split(" ", -1))
                .run(context ->
                        assertThat(context).getFailure().hasMessageContainingAll("belay.caps.daily: ", problem));
    }
}
