package dev.belay.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Limits;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.ToolFailure;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.web.client.RestClient;

class PropertiesTest {
    @TempDir
    Path directory;

    private static Till failing() {
        Till till = new Till();
        till.work = () -> {
            throw ToolFailure.of(Failure.notApplied(FailureClass.TRANSIENT));
        };
        return till;
    }

    @Test
    void aToolsPolicyChangesTheCommonOne() {
        Apps.withLedgerIn(directory)
                .withBean(Till.class, PropertiesTest::failing)
                .withPropertyValues(
                        "belay.policy.max-attempts=2",
                        "belay.policy.backoff-base=1ms",
                        "belay.tools.pay.deadline=2m",
                        "belay.tools.readBalance.max-attempts=4")
                .run(context -> {
                    AtomicInteger attempts = context.getBean(Till.class).attempts;
                    Apps.pay(context);
                    assertThat(attempts.getAndSet(0)).isEqualTo(2);
                    Apps.call(context, "readBalance", "{}");
                    assertThat(attempts).hasValue(4);
                });
    }

    @Test
    void breakersAndLimitsGoToTheirDependency() {
        Apps.withLedgerIn(directory)
                .withBean(Till.class, PropertiesTest::failing)
                .withPropertyValues(
                        "belay.breaker.delay=1h",
                        "belay.breakers.bank.failures-in-a-row=1",
                        "belay.policy.max-attempts=1",
                        "belay.limits.bank.requests.amount=600",
                        "belay.limits.bank.requests.period=1m",
                        "belay.limits.bank.tenant-concurrency=2")
                .run(context -> {
                    Apps.pay(context);

                    assertThat(Apps.pay(context).failureClass()).contains(FailureClass.CIRCUIT_OPEN);
                    assertThat(context.getBean(Belay.class).health())
                            .flatMap(health -> health.limits().stream().toList())
                            .containsExactly(Limits.defaults()
                                    .withRequests(Limits.Rate.perMinute(600))
                                    .withTenantConcurrency(2));
                });
    }

    @Test
    void hungCallsAreCapped() {
        CompletableFuture<Void> testOver = new CompletableFuture<>();
        Apps.withLedgerIn(directory)
                .withBean(Till.class)
                .withPropertyValues("belay.max-hung-calls=1", "belay.policy.max-attempts=1", "belay.policy.deadline=1s")
                .run(context -> {
                    Till till = context.getBean(Till.class);
                    till.work = testOver::join;
                    try {
                        Apps.call(context, "readBalance", "{}");
                        assertThat(Apps.call(context, "readBalance", "{}")
                                        .message()
                                        .orElseThrow())
                                .contains("still running past their deadline");
                        assertThat(till.attempts).hasValue(1);
                    } finally {
                        testOver.complete(null);
                    }
                });
    }

    @Test
    void theApplicationsOwnExceptionsAreRefusals() {
        Till till = new Till();
        till.work = () -> {
            throw new NoSuchElementException("There is no invoice I1");
        };
        Apps.withLedgerIn(directory)
                .withBean(Till.class, () -> till)
                .run(context -> assertThat(Apps.pay(context).effect()).isEqualTo(Effect.UNKNOWN))
                .withPropertyValues("belay.reject-on=dev.belay.ErrorResult, java.util.NoSuchElementException")
                .run(context -> {
                    Outcome outcome = Apps.pay(context);
                    assertThat(outcome.effect()).isEqualTo(Effect.NOT_APPLIED);
                    assertThat(outcome.message().orElseThrow()).contains("There is no invoice I1");
                });
    }

    @Test
    void aDependencysRefusalsAreExplained() throws IOException {
        HttpServer bank = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        bank.createContext("/", exchange -> {
            byte[] problem = "{\"detail\":\"The account is closed\"}".getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().add("Content-Type", "application/problem+json");
            exchange.sendResponseHeaders(422, problem.length);
            exchange.getResponseBody().write(problem);
            exchange.close();
        });
        bank.start();
        RestClient client =
                RestClient.create("http://127.0.0.1:" + bank.getAddress().getPort());
        Till till = new Till();
        till.work = () -> client.get().retrieve().toBodilessEntity();
        Function<ApplicationContext, String> message =
                context -> Apps.call(context, "readBalance", "{}").message().orElse("");
        try {
            Apps.withLedgerIn(directory)
                    .withBean(Till.class, () -> till)
                    .run(context -> assertThat(message.apply(context)).doesNotContain("The account is closed"))
                    .withPropertyValues("belay.explain-refusals-of=bank,readBalance")
                    .run(context -> assertThat(message.apply(context)).contains("The account is closed"));
        } finally {
            bank.stop(0);
        }
    }

    static class Refunds {
        @Tool
        @SideEffect
        public void refund(@OperationKey String order) {}
    }

    static class Parcels {
        @Tool
        @SideEffect
        public void ship(@OperationKey String order) {}
    }

    @ParameterizedTest
    @CsvSource({"belay.retire=refund", "belay.application=warehouse"})
    void aPropertySaysThatAToolWasNotRenamed(String property) {
        String order = "{\"order\":\"A\"}";
        Apps.withLedgerIn(directory).withBean(Refunds.class).run(context -> Apps.call(context, "refund", order));

        Apps.withLedgerIn(directory)
                .withBean(Parcels.class)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("'refund' is gone"))
                .withPropertyValues(property)
                .run(context ->
                        assertThat(Apps.call(context, "ship", order).isDone()).isTrue());
    }

    @Test
    void theBudgetCapsATask() {
        Apps.bare()
                .withBean(Catalogue.class)
                .withPropertyValues("belay.budget.tool-calls=1")
                .run(context -> {
                    try (Task task = context.getBean(Belay.class).task(Caller.conversation("c-1"))) {
                        assertThat(task.call("countItems", "{}").output()).contains("3");
                        assertThat(task.call("countItems", "{}").failureClass())
                                .contains(FailureClass.BUDGET_EXHAUSTED);
                    }
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            belay.policy.max-atempts=2 | belay.policy.max-atempts
            belay.tools.pay.dedline=2s | belay.tools.pay.dedline
            belay.tools.pay.max-attempts=0 | belay.tools.pay:
            belay.tools.read-balance.max-attempts=2 | names no registered tool
            belay.limits.bank.requests.amount=5 | belay.limits.bank: a rate needs both amount and period
            belay.budget.cost.limit=5 | belay.budget: cost needs all of
            belay.policy.deadline=30 | belay.policy.deadline needs a unit
            belay.timing.duplicate-window=3600 | belay.timing.duplicate-window needs a unit
            belay.tools.pay.deadline=${unset:30} | belay.tools.pay.deadline needs a unit
            belay.timing.retention=1h | RETENTION must be at least
            belay.timing.review-after=0s | REVIEW_AFTER
            belay.ledger-options.must-exist=true | belay.db
            belay.console.path=belay | belay.console.path must be like /belay
            belay.max-hung-calls=0 | belay.max-hung-calls: maxHungCalls
            belay.reject-on=java.lang.RuntimeException | belay.reject-on: rejectOn cannot name java.lang.RuntimeException
            belay.reject-on=java.net.SocketException | belay.reject-on: rejectOn cannot name java.net.SocketException
            belay.reject-on=java.lang.String | belay.reject-on: java.lang.String is not an exception
            belay.reject-on=shop.Misspelt | Failed to bind properties under 'belay.reject-on'
            belay.explain-refusals-of=bnak | belay.explain-refusals-of: The name "bnak"
            belay.caps.daily.count=5 | belay.caps.daily: a cap needs both tool and period
            belay.caps.daily.period=24 | belay.caps.daily.period needs a unit
            belay.caps.daily.per=customer | belay.caps.daily.per
            belay.data-source=other | Set only one
            belay.ledger=:memory: | must be a file's path
            belay.ledger=jdbc:postgresql://127.0.0.1/app | must be a file's path
            """)
    void aSettingThatCannotWorkStopsTheApplication(String property, String message) {
        Apps.withLedgerIn(directory)
                .withBean(Till.class)
                .withPropertyValues(property)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
    }

    @ConfigurationProperties("shop")
    record ShopProperties(Duration timeout) {}

    @EnableConfigurationProperties(ShopProperties.class)
    static class Shop {}

    @Test
    void theApplicationsOwnDurationsNeedNoUnit() {
        Apps.bare()
                .withUserConfiguration(Shop.class)
                .withPropertyValues("shop.timeout=30")
                .run(context -> assertThat(context.getBean(ShopProperties.class).timeout())
                        .hasMillis(30));
    }

    @Test
    void anIdeIsToldOfEveryProperty() throws IOException {
        List<JsonNode> properties = new ArrayList<>();
        for (var file : Collections.list(
                getClass().getClassLoader().getResources("META-INF/spring-configuration-metadata.json"))) {
            try (var json = file.openStream()) {
                new ObjectMapper().readTree(json).path("properties").forEach(properties::add);
            }
        }
        properties.removeIf(property -> !property.path("name").asText().startsWith("belay."));

        assertThat(properties)
                .allMatch(property -> property.has("description"))
                .map(property -> property.path("name").asText())
                .contains(
                        "belay.ledger",
                        "belay.policy.max-attempts",
                        "belay.breaker.failures-in-a-row",
                        "belay.budget.cost.limit",
                        "belay.caps",
                        "belay.console.path",
                        "belay.reject-on",
                        "belay.explain-refusals-of",
                        "belay.tools");
    }
}
