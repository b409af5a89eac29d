package dev.belay.admission;

import static dev.belay.admission.Calls.assertUnavailable;
import static dev.belay.admission.Calls.find;
import static dev.belay.admission.Calls.health;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.Limits;
import dev.belay.Limits.Rate;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.testkit.ScriptedModel;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.data.message.AiMessage;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ModelLimitsTest {
    private final VirtualClock clock = new VirtualClock();
    private final ScriptedModel model = new ScriptedModel().alwaysReplies(request -> AiMessage.from("Hello"));

    interface Assistant {
        String chat(String message);
    }

    private Belay belay(Limits limits) {
        return Belay.builder()
                .tools(new CountingService(clock))
                .time(clock)
                .limits("shop", limits)
                .build();
    }

    private Assistant assistant(Belay belay, String tenant) {
        return BelayAiServices.builder(Assistant.class, belay)
                .modelDependency("shop")
                .caller(() -> Caller.conversation("c").withTenant(tenant))
                .chatModel(model)
                .build();
    }

    @Test
    void toolsAndModelCallsShareTheLimitThatTheyName() {
        try (Belay belay = belay(Limits.defaults().withRequests(Rate.perMinute(1)))) {
            assistant(belay, "acme").chat("Hi");

            assertUnavailable(find(belay, "ok"), FailureClass.RATE_LIMITED);
        }
    }

    @Test
    void theRealCountOfTokensReplacesTheEstimate() {
        model.usingTokens(7000, 1000);
        try (Belay belay = belay(Limits.defaults().withTokens(Rate.perMinute(60_000)))) {
            Assistant assistant = assistant(belay, "acme");
            assistant.chat("Hi");
            assertThat(health(belay).usage().tokens()).isEqualTo(8000);
            assertThat(find(belay, "ok").isDone()).isTrue();
            assertThat(clock.elapsed()).as("a tool waits for no tokens").isZero();

            assistant.chat("Hi");

            assertThat(clock.elapsed().toMillis())
                    .as("2,000 over the burst, at 1,000 a second")
                    .isEqualTo(2001);
        }
    }

    @Test
    void aTenantsTokensAreItsOwn() {
        model.usingTokens(49_000, 1000);
        try (Belay belay = belay(Limits.defaults().withTenantTokens(Rate.of(50_000, Duration.ofDays(1))))) {
            assistant(belay, "acme").chat("Hi");

            assertThatRuntimeException()
                    .isThrownBy(() -> assistant(belay, "acme").chat("Hi"));
            assertThat(assistant(belay, "other").chat("Hi")).isEqualTo("Hello");
            assertThat(model.requests()).hasSize(2);
        }
    }

    @Test
    void aRequestLargerThanAWholePeriodIsRefusedAndCostsNothing() {
        try (Belay belay = belay(Limits.defaults().withTokens(Rate.perMinute(5000)))) {
            Assistant assistant = assistant(belay, "acme");

            assertThatRuntimeException().isThrownBy(() -> assistant.chat("word ".repeat(20_000)));

            assertThat(model.requests()).isEmpty();
            assertThat(assistant.chat("Hi")).isEqualTo("Hello");
            assertThat(clock.elapsed()).isZero();
        }
    }
}
