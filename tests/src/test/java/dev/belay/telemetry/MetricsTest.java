package dev.belay.telemetry;

import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Waits.eventually;
import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.Caller;
import dev.belay.LedgerOptions;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolSet;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Timer;
import io.opentelemetry.sdk.metrics.data.DoublePointData;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.data.PointData;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every reading is taken through both libraries, which must agree. */
class MetricsTest {
    private static final String READABLE = "belay.ledger.readable{}";
    private static final String IN_DOUBT = "belay.operations.unresolved{state=UNKNOWN}";

    private final ObservedTools tools = new ObservedTools();
    private final Collector collector = new Collector();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(tools).configure(collector::attachTo);

    @Test
    void countsOutcomesRetriesAndTransitions() {
        kit.inject("refund", Fault.throttle(Duration.ofSeconds(2)));

        kit.call("refund", ObservedTools.REFUND);
        kit.call("findOrder", "{}");

        double waited = kit.clock().elapsed().toNanos() / 1e9;
        assertReads(Map.of(
                "belay.calls{effect=APPLIED, failure_class=none, status=SUCCEEDED, tool=refund}", 1.0,
                "belay.calls{effect=NONE, failure_class=INVALID_INPUT, status=FAILED, tool=findOrder}", 1.0,
                "belay.attempts{failure_class=RATE_LIMITED, subject=refund}", 1.0,
                "belay.retries{subject=refund}", 1.0,
                "belay.requests{subject=refund}", 2.0,
                "belay.wait.duration{subject=refund}", waited,
                "belay.call.duration{tool=refund}", waited,
                "belay.validations{failure_class=INVALID_INPUT, part=ARGUMENTS, subject=findOrder}", 1.0,
                "belay.transitions{from=RUNNING, to=SUCCEEDED, tool=refund}", 1.0));
    }

    @Test
    void countsRepeatedAndRewordedCallsAsDuplicatesPrevented() {
        kit.call("refund", ObservedTools.REFUND);
        kit.call("refund", ObservedTools.REFUND);
        kit.inject("refund", Fault.timeoutAfterCommit());
        // One task, since a doubt that the user has been told of no longer holds back other tools.
        try (Task task = kit.belay().task(Caller.conversation("with-a-doubt"))) {
            task.call("refund", "{\"id\":\"R2\",\"amount\":5}");
            task.call("refund", "{\"id\":\"r2\",\"amount\":5}");
            assertThat(task.call("closeAccount", ObservedTools.ORDER).status()).isEqualTo(BLOCKED);
        }

        assertReads(Map.of(
                "belay.duplicates.prevented{status=ALREADY_DONE, tool=refund}", 1.0,
                "belay.duplicates.prevented{status=BLOCKED, tool=refund}", 1.0,
                "belay.reconciliations{answer=UNKNOWN, tool=refund}", 1.0));
        assertThat(inMicrometer().keySet())
                .filteredOn(series -> series.startsWith("belay.duplicates"))
                .hasSize(2);
    }

    @Test
    void countsACallThatMatchesAPendingOrDoubtfulOperationButNotTheFirstOrACheck() {
        kit.call("closeAccount", ObservedTools.ORDER);
        kit.call("closeAccount", ObservedTools.ORDER);
        kit.inject("refund", Fault.timeoutAfterCommit());
        String doubt = kit.call("refund", ObservedTools.REFUND).operationId().orElseThrow();
        kit.call("refund", ObservedTools.REFUND);
        kit.call("check_operation", "{\"operation_id\":\"" + doubt + "\",\"retry\":true}");

        assertReads(Map.of(
                "belay.duplicates.prevented{status=AWAITING_APPROVAL, tool=closeAccount}", 1.0,
                "belay.duplicates.prevented{status=OUTCOME_UNKNOWN, tool=refund}", 1.0));
    }

    @Test
    void countsModelCallsAndTokens() {
        kit.model()
                .calls("findOrder", ObservedTools.ORDER)
                .usingTokens(100, 9)
                .says("Shipped")
                .usingTokens(140, 5);

        kit.chat("Where is it?");

        assertReads(Map.of(
                "belay.model.calls{failure_class=none, model=other}", 2.0,
                "belay.model.tokens{model=other, type=input}", 240.0,
                "belay.model.tokens{model=other, type=output}", 14.0,
                "belay.breaker.state{dependency=other}", 0.0));
    }

    @Test
    void followsABreakerFromStartUp() {
        String breaker = "belay.breaker.state{dependency=findOrder}";
        kit.configure(builder -> builder.breaker(Breaker.defaults().withFailuresInARow(1))
                .policy(Policy.defaults().withMaxAttempts(1)));
        kit.inject("findOrder", Fault.timeoutBeforeCommit());
        assertReads(Map.of(breaker, 0.0, "belay.breaker.state{dependency=payments}", 0.0));

        kit.call("findOrder", ObservedTools.ORDER);
        assertReads(Map.of(breaker, 2.0));

        kit.clock().advance(Duration.ofMinutes(2));
        assertReads(Map.of(breaker, 1.0));

        kit.call("findOrder", ObservedTools.ORDER);
        assertReads(Map.of(breaker, 0.0));
    }

    @Test
    void showsTheNumberAndAgeOfUnresolvedOperationsFromACache() {
        kit.inject("refund", Fault.timeoutAfterCommit());
        assertReads(Map.of(READABLE, 1.0, IN_DOUBT, 0.0));

        kit.call("refund", ObservedTools.REFUND);
        assertReads(Map.of(IN_DOUBT, 0.0));

        kit.clock().advance(Duration.ofSeconds(90));
        assertReads(Map.of(
                IN_DOUBT,
                1.0,
                "belay.operations.oldest.age{state=UNKNOWN}",
                90.0,
                "belay.operations.oldest.age{state=NEEDS_REVIEW}",
                0.0));
    }

    @Test
    void aLedgerThatFailsOrHangsHasNoBacklogUntilItIsBack() throws SQLException {
        TestDatabase database = Postgres.shared().newDatabase();
        kit.configure(builder ->
                builder.ledger(database.dataSource(), LedgerOptions.defaults().withTimeout(Duration.ofMinutes(5))));
        kit.call("findOrder", ObservedTools.ORDER);
        String table = database.column(
                        "SELECT schemaname || '.' || tablename FROM pg_tables WHERE tablename LIKE '%operation%'")
                .get(0);

        database.execute("ALTER TABLE " + table + " RENAME state TO lost");
        assertLedgerUnreadable();
        database.execute("ALTER TABLE " + table + " RENAME lost TO state");

        try (Connection other = database.dataSource().getConnection();
                Statement statement = other.createStatement()) {
            other.setAutoCommit(false);
            statement.execute("LOCK TABLE " + table);
            until(() -> {
                assertLedgerUnreadable();
                return !database.column(
                                "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                        .isEmpty();
            });
        }
        assertReads(Map.of(READABLE, 1.0, IN_DOUBT, 0.0));
    }

    private void assertLedgerUnreadable() {
        kit.clock().advance(Duration.ofSeconds(10));
        assertReads(Map.of(READABLE, 0.0, "belay.attempts{failure_class=none, subject=findOrder}", 1.0));
        assertThat(inOpenTelemetry()).doesNotContainKey(IN_DOUBT);
    }

    @Test
    void withoutALedgerThereAreNoLedgerGaugesAndClosingRemovesTheRest() {
        ToolDefinition ping = ToolDefinition.builder("ping", ToolEffect.readOnly())
                .schema("{\"type\":\"object\",\"properties\":{}}")
                .calling((values, attempt) -> "pong");
        ToolSet tools = () -> List.of(ping);
        try (Belay belay = collector.attachTo(Belay.builder()).tools(tools).build()) {
            assertThat(belay.tools()).hasSize(1);
            assertThat(inMicrometer())
                    .isEqualTo(inOpenTelemetry())
                    .containsOnly(entry("belay.breaker.state{dependency=ping}", 0.0));
        }

        assertThat(inMicrometer()).isEqualTo(inOpenTelemetry()).isEmpty();
    }

    @Test
    void tenantsInventedToolsAndModelNamesAddNoSeriesWithoutEnd() {
        AtomicInteger turns = new AtomicInteger();
        kit.model().alwaysReplies(request -> AiMessage.from("Hello"));
        Assistant assistant = BelayAiServices.builder(Assistant.class, kit.belay())
                .chatModel(kit.model())
                .chatRequestTransformer(request -> request.toBuilder()
                        .parameters(request.parameters()
                                .overrideWith(ChatRequestParameters.builder()
                                        .modelName("m-" + turns)
                                        .build()))
                        .build())
                .build();
        List<Integer> sizes = new ArrayList<>();

        while (turns.incrementAndGet() <= 110) {
            kit.onBehalfOf(Caller.conversation("c-" + turns).withTenant("tenant-" + turns));
            kit.call("invented-" + turns, "{}");
            kit.call("findOrder", ObservedTools.ORDER);
            assistant.chat("Hi");
            sizes.add(collector.registry.getMeters().size());
        }

        assertThat(sizes.get(109)).isEqualTo(sizes.get(102));
        assertThat(inMicrometer().keySet())
                .noneMatch(series -> series.contains("tenant-") || series.contains("invented"));
        assertReads(Map.of(
                "belay.validations{failure_class=INVALID_INPUT, part=TOOL_NAME, subject=(unknown)}", 110.0,
                "belay.attempts{failure_class=none, subject=findOrder}", 110.0));
    }

    /** Patient, since on a busy machine the backlog's query can outlast one collection. */
    private void assertReads(Map<String, Double> expected) {
        eventually().untilAsserted(() -> {
            assertThat(inMicrometer()).containsAllEntriesOf(expected).isEqualTo(inOpenTelemetry());
        });
    }

    private Map<String, Double> inMicrometer() {
        Map<String, Double> values = new TreeMap<>();
        for (Meter meter : collector.registry.getMeters()) {
            Map<String, String> labels =
                    meter.getId().getTags().stream().collect(Collectors.toMap(Tag::getKey, Tag::getValue));
            double value = meter instanceof Timer timer
                    ? timer.totalTime(TimeUnit.SECONDS)
                    : meter.measure().iterator().next().getValue();
            if (!Double.isNaN(value)) {
                values.put(meter.getId().getName() + new TreeMap<>(labels), value);
            }
        }
        return values;
    }

    private Map<String, Double> inOpenTelemetry() {
        Map<String, Double> values = new TreeMap<>();
        for (MetricData metric : collector.metrics()) {
            for (PointData point : metric.getData().getPoints()) {
                Map<String, Object> labels = new TreeMap<>();
                point.getAttributes().forEach((key, value) -> labels.put(key.getKey(), value));
                values.put(metric.getName() + labels, valueOf(point));
            }
        }
        return values;
    }

    private static double valueOf(PointData point) {
        if (point instanceof LongPointData count) {
            return (double) count.getValue();
        }
        return point instanceof HistogramPointData durations
                ? durations.getSum()
                : ((DoublePointData) point).getValue();
    }
}
