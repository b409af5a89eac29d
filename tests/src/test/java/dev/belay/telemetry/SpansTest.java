package dev.belay.telemetry;

import static dev.belay.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.DeadLetter;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.Verdict;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.opentelemetry.OpenTelemetryTracing;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.data.EventData;
import io.opentelemetry.sdk.trace.data.LinkData;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SpansTest {
    private static final String HASH = "belay.arguments.hash";

    private final ObservedTools tools = new ObservedTools();
    private final Collector collector = new Collector();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(tools).configure(collector::attachTo);

    @Test
    void aCallsSpanHoldsItsAttemptsWaitsRequestsAndOutcome() {
        kit.inject("refund", Fault.throttle(Duration.ofSeconds(2)));
        tools.steps.add(attempt -> {
            attempt.requestSent();
            attempt.requestSent();
        });

        Outcome outcome = kit.call("refund", ObservedTools.REFUND);

        SpanData span = only("execute_tool refund");
        assertThat(attributes(span))
                .containsOnly(
                        entry("gen_ai.operation.name", "execute_tool"),
                        entry("gen_ai.tool.name", "refund"),
                        entry("gen_ai.tool.type", "function"),
                        entry("belay.operation.id", outcome.operationId().orElseThrow()),
                        entry("belay.status", "SUCCEEDED"),
                        entry("belay.effect", "APPLIED"),
                        entry("belay.attempts", 2L),
                        entry("belay.requests", 3L),
                        entry("belay.waited_seconds", kit.clock().elapsed().toNanos() / 1e9),
                        entry("belay.validation.arguments", "VALID"),
                        entry("belay.validation.result", "VALID"),
                        entry(HASH, attributes(span).get(HASH)));
        assertThat(span.getEvents())
                .extracting(EventData::getName)
                .containsExactly("belay.attempt", "belay.wait", "belay.attempt");
        assertThat(span.getKind()).isEqualTo(SpanKind.INTERNAL);
        assertThat(span.getStatus().getStatusCode()).isEqualTo(StatusCode.UNSET);
        assertThat(span.getLinks()).isEmpty();
    }

    @Test
    void aFailedCallIsAnErrorOfItsFailureClass() {
        kit.call("refund", "{\"id\":\"R1\",\"amount\":-5}");

        SpanData span = only("execute_tool refund");
        assertThat(span.getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
        assertThat(attributes(span))
                .contains(
                        entry("error.type", "INVALID_INPUT"),
                        entry("belay.validation.arguments", "INVALID_INPUT"),
                        entry("belay.attempts", 0L));
    }

    @Test
    void aToolsOwnSpansNestUnderItsCallAndSeeTheCallersBaggage() {
        List<String> regions = new CopyOnWriteArrayList<>();
        tools.steps.add(attempt -> {
            regions.add(Baggage.current().getEntryValue("region"));
            start("GET /orders").end();
        });

        Outcome outcome = Context.root()
                .with(Baggage.builder().put("region", "eu").build())
                .wrapSupplier(() -> within("request", () -> kit.call("findOrder", ObservedTools.ORDER)))
                .get();

        assertThat(ancestry(only("GET /orders"))).containsExactly("execute_tool findOrder", "belay.task", "request");
        assertThat(outcome.isDone()).isTrue();
        assertThat(regions).containsExactly("eu");
        assertThat(Span.current().getSpanContext().isValid()).isFalse();
    }

    @Test
    @SuppressWarnings("MustBeClosedChecker") // Belay runs what a snapshot returns.
    void aCarrierThatBringsTheCallersSpanDoesNotDisplaceTheCalls() {
        kit.configure(builder -> builder.contextCarrier(() -> {
            Context captured = Context.current();
            return () -> captured.makeCurrent()::close;
        }));
        tools.steps.add(attempt -> start("GET /orders").end());

        within("request", () -> kit.call("findOrder", ObservedTools.ORDER));

        assertThat(ancestry(only("GET /orders"))).startsWith("execute_tool findOrder");
    }

    @Test
    void aStreamsCallsStayInTheCallersTraceOnOtherThreads() {
        kit.model().calls("findOrder", ObservedTools.ORDER).says("Shipped");
        Streaming assistant = BelayAiServices.builder(Streaming.class, kit.belay())
                .streamingChatModel(kit.model().streaming())
                .executeToolsConcurrently()
                .build();

        within("request", () -> {
            assistant
                    .chat("Where is it?")
                    .onPartialResponse(text -> {})
                    .ignoreErrors()
                    .start();
            return null;
        });
        until(() -> collector.spans().size() == 5);

        assertThat(collector.spans("chat"))
                .hasSize(2)
                .allSatisfy(span -> assertThat(ancestry(span)).containsExactly("belay.task", "request"));
        assertThat(ancestry(only("execute_tool findOrder"))).containsExactly("belay.task", "request");
    }

    @Test
    void aModelsSpanHoldsTokensAndVersionsAndTheTasksHoldsTheAnswersChecks() {
        kit.model()
                .posingAs(ModelProvider.OPEN_AI)
                .calls("findOrder", ObservedTools.ORDER)
                .usingTokens(120, 7)
                .says("maybe")
                .usingTokens(120, 7)
                .says("Shipped")
                .usingTokens(120, 7);

        BelayAiServices.builder(Assistant.class, kit.belay())
                .promptVersion("support-7")
                .answerValidator(
                        String.class, answer -> answer.equals("maybe") ? Verdict.invalid("Too vague") : Verdict.valid())
                .chatModel(kit.model())
                .chatRequestTransformer(request -> request.toBuilder()
                        .parameters(request.parameters()
                                .overrideWith(ChatRequestParameters.builder()
                                        .modelName("m-1")
                                        .build()))
                        .build())
                .build()
                .chat("Where is it?");

        assertThat(collector.spans("chat m-1")).hasSize(3).allSatisfy(span -> {
            assertThat(span.getKind()).isEqualTo(SpanKind.CLIENT);
            assertThat(attributes(span))
                    .contains(
                            entry("gen_ai.operation.name", "chat"),
                            entry("gen_ai.provider.name", "openai"),
                            entry("gen_ai.request.model", "m-1"),
                            entry("gen_ai.usage.input_tokens", 120L),
                            entry("gen_ai.usage.output_tokens", 7L),
                            entry("belay.attempts", 1L));
        });
        String contract = (String) attributes(only("belay.task")).get("belay.contract.version");
        assertThat(kit.model().lastRequest().toString()).contains("[belay-contract " + contract + "]");
        assertThat(collector.spans())
                .allSatisfy(span -> assertThat(attributes(span))
                        .contains(
                                entry("belay.contract.version", contract), entry("belay.prompt.version", "support-7")));
        assertThat(attributes(only("belay.task"))).containsEntry("belay.validation.answer", "VALID");
        assertThat(only("belay.task").getEvents())
                .extracting(EventData::getName)
                .containsExactly("belay.validation.answer");
    }

    @Test
    void anApprovalAfterARestartLinksToTheCallThatAskedForIt() {
        String id = within("request", () -> kit.call("closeAccount", ObservedTools.ORDER))
                .operationId()
                .orElseThrow();
        kit.restart();
        tools.steps.add(attempt -> start("DELETE /account").end());

        within("console", () -> kit.belay().operations().approve(id, "ops-1"));

        assertThat(kit.belay().operations().get(id).orElseThrow().traceId())
                .contains(only("request").getTraceId());
        assertThat(ancestry(only("DELETE /account"))).containsExactly("belay.approval closeAccount", "console");
        assertLinks(only("belay.approval closeAccount"), only("execute_tool closeAccount"));
        assertThat(attributes(only("belay.approval closeAccount")))
                .contains(
                        entry("belay.operation.id", id),
                        entry("belay.status", "SUCCEEDED"),
                        entry("belay.attempts", 1L));
    }

    @Test
    void recoveryIsATraceOfItsOwnThatLinksToTheOriginal() {
        kit.inject("refund", Fault.timeoutAfterCommit());
        within("request", () -> kit.call("refund", ObservedTools.REFUND));
        tools.reconciler = () -> Reconciliation.applied("refund-1");

        kit.recoverAfter(Duration.ofMinutes(1));
        kit.recoverAfter(Duration.ofMinutes(1));

        SpanData recovery = only("belay.recovery refund");
        assertThat(ancestry(recovery)).isEmpty();
        assertLinks(recovery, only("execute_tool refund"));
        assertThat(recovery.getEvents()).extracting(EventData::getName).containsExactly("belay.reconciliation");
        assertThat(attributes(recovery)).containsEntry("belay.effect", "APPLIED");
    }

    @Test
    void callsThatFindAnOperationLinkToTheOneThatMadeIt() {
        String id = kit.call("refund", ObservedTools.REFUND).operationId().orElseThrow();
        kit.call("refund", ObservedTools.REFUND);
        kit.call("check_operation", "{\"operation_id\":\"" + id + "\"}");

        List<SpanData> calls = collector.spans("execute_tool refund");
        assertLinks(calls.get(1), calls.get(0));
        assertLinks(only("execute_tool check_operation"), calls.get(0));
    }

    @Test
    void aCancelledTaskEndsItsSpanOnceAndSaysWhy() {
        try (Task task = kit.belay().task(Caller.unnamed())) {
            task.cancel();
        }

        assertThat(attributes(only("belay.task"))).containsEntry("belay.stopped_by", "CANCELLED");
    }

    @Test
    void noTraceIsStoredWhereNoSdkIsInstalled() {
        kit.configure(builder -> builder.tracing(OpenTelemetryTracing.of(OpenTelemetry.noop())));

        String id = kit.call("refund", ObservedTools.REFUND).operationId().orElseThrow();

        assertThat(kit.belay().operations().get(id).orElseThrow().traceId()).isEmpty();
    }

    @Test
    void equalArgumentsShareAHashOnlyUnderTheSameKey() {
        Object first = hashOf(ObservedTools.ORDER);
        assertThat(hashOf("{ \"id\" : \"O1\" }")).isEqualTo(first).asString().matches("[0-9a-f]{32}");
        assertThat(hashOf("{\"id\":\"O2\"}")).isNotEqualTo(first);
        kit.restart();
        assertThat(hashOf(ObservedTools.ORDER)).isNotEqualTo(first);

        kit.restart();
        kit.configure(builder -> builder.argumentHashKey("a dummy key for this test".getBytes(StandardCharsets.UTF_8)));
        Object keyed = hashOf(ObservedTools.ORDER);
        kit.restart();
        assertThat(hashOf(ObservedTools.ORDER)).isEqualTo(keyed).isNotEqualTo(first);
    }

    @Test
    void aDeadLetterHasTheHashThatItsCallsSpanHas() {
        List<DeadLetter> letters = new CopyOnWriteArrayList<>();
        kit.configure(builder -> builder.deadLetters(letters::add)).inject("refund", Fault.timeoutAfterCommit());

        kit.call("refund", ObservedTools.REFUND);
        kit.recoverAfter(Duration.ofMinutes(20));

        assertThat(letters).extracting(DeadLetter::argumentHash).containsExactly((String)
                attributes(only("execute_tool refund")).get(HASH));
    }

    @Test
    void aShortHashKeyIsRefused() {
        assertThatThrownBy(() -> Belay.builder().argumentHashKey(new byte[15]))
                .hasMessage("The argument hash key must have at least 16 bytes, but has 15");
    }

    private Object hashOf(String arguments) {
        kit.call("findOrder", arguments);
        List<SpanData> calls = collector.spans("execute_tool findOrder");
        return attributes(calls.get(calls.size() - 1)).get(HASH);
    }

    private static void assertLinks(SpanData from, SpanData to) {
        assertThat(from.getLinks())
                .extracting(LinkData::getSpanContext)
                .singleElement()
                .satisfies(link -> {
                    assertThat(link.getTraceId()).isEqualTo(to.getTraceId());
                    assertThat(link.getSpanId()).isEqualTo(to.getSpanId());
                });
    }

    private Span start(String name) {
        return collector
                .openTelemetry
                .getTracer("application")
                .spanBuilder(name)
                .startSpan();
    }

    private <T> T within(String name, Supplier<T> work) {
        Span span = start(name);
        try {
            return Context.current().with(span).wrapSupplier(work).get();
        } finally {
            span.end();
        }
    }

    private SpanData only(String name) {
        assertThat(collector.spans(name)).as(name).hasSize(1);
        return collector.spans(name).get(0);
    }

    /** The names of a span's parent, that one's parent, and so on. */
    private List<String> ancestry(SpanData span) {
        return collector.spans().stream()
                .filter(parent -> parent.getSpanId().equals(span.getParentSpanId()))
                .flatMap(parent -> Stream.concat(Stream.of(parent.getName()), ancestry(parent).stream()))
                .toList();
    }

    private static Map<String, Object> attributes(SpanData span) {
        Map<String, Object> attributes = new HashMap<>();
        span.getAttributes().forEach((key, value) -> attributes.put(key.getKey(), value));
        return attributes;
    }
}
