package dev.belay.telemetry;

import static dev.belay.Outcome.Status.TOOL_UNAVAILABLE;
import static dev.belay.telemetry.Canaries.SECRET;
import static dev.belay.telemetry.Canaries.VALUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpServer;
import dev.belay.Approver;
import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.Caller;
import dev.belay.LedgerOptions;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.Outcome;
import dev.belay.ProblemDetails;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.ToolFailure;
import dev.belay.Verdict;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.langchain4j.BelayHttpClient;
import dev.belay.langchain4j.TaskFailedException;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import dev.belay.testkit.ScriptedModel;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.model.anthropic.AnthropicChatModel;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plants secrets, and after each test searches everything that Belay lets out. It runs on Belay's own threads. */
class NoLeakTest {
    private final Canaries application = new Canaries();
    private final Collector collector = new Collector();
    private final VirtualClock clock = new VirtualClock();
    private final ScriptedModel model = new ScriptedModel();
    private final List<Object> shown = new CopyOnWriteArrayList<>();
    private final List<Object> toldToTheModel = new CopyOnWriteArrayList<>();
    private Belay belay;
    private int payments;

    @RegisterExtension
    final CapturedLogs logs = new CapturedLogs();

    @TempDir
    Path directory;

    private Belay.Builder builder() {
        return application
                .attachTo(collector.attachTo(Belay.builder()))
                .ledger(directory.resolve("belay.db"))
                .time(clock)
                .breaker(Breaker.off())
                .withoutBackgroundRecovery()
                .listener(shown::add);
    }

    @AfterEach
    void searchEverySink() {
        if (belay == null) {
            return;
        }
        try (Belay open = belay) {
            for (Operation operation :
                    open.operations().list(OperationQuery.all()).items()) {
                shown.add(operation);
                shown.addAll(open.operations().history(operation.id()));
                assertThat(List.of(operation.arguments(), operation.output(), operation.message(), operation.key())
                                .toString())
                        .as("what an operator sees")
                        .doesNotContain(SECRET);
            }
            assertThat(collector.metrics().toString())
                    .contains("belay.attempts")
                    .doesNotContain("canary");
            assertThat(collector.registry.getMeters())
                    .noneMatch(meter -> meter.getId().toString().contains("canary"));
        }
        assertThat(collector.spans().toString()).contains("belay.task").doesNotContain("canary");
        assertThat(application.letters.toString()).doesNotContain("canary");
        assertThat(shown.toString()).contains("Attempted").doesNotContain("canary");
        assertThat(model.requests().toString() + toldToTheModel).doesNotContain(SECRET);
        assertThat(logs.text().replaceAll("(?m)^.*DEBUG dev.belay.exceptions.*(\\R(?!\\[).*)*", ""))
                .doesNotContain("canary");
    }

    @Test
    void noUnkeyedHashOfAnArgumentLeavesTheLedger() throws SQLException {
        belay = builder().build();
        converse();
        application.replyIsLost = true;
        pay(SECRET);
        recover();

        List<String> hashes = new ArrayList<>();
        try (Connection ledger = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("belay.db"));
                Statement query = ledger.createStatement();
                ResultSet rows = query.executeQuery("SELECT fingerprint, key_hash FROM belay_operations")) {
            while (rows.next()) {
                // A part of a hash would be enough to test guesses against.
                hashes.addAll(List.of(
                        rows.getString(1).substring(0, 12), rows.getString(2).substring(0, 12)));
            }
        }

        assertThat(hashes).hasSize(4);
        assertThat(application.letters).isNotEmpty();
        assertThat(List.of(
                                logs.text(),
                                collector.spans(),
                                collector.metrics(),
                                application.letters,
                                shown,
                                model.requests())
                        .toString())
                .doesNotContain(hashes);
    }

    @Test
    void argumentsAndResultsReachTheModelAlone() {
        belay = builder().build();

        converse();
        pay(SECRET);
        pay(SECRET.repeat(3));
        call("pay", "{\"card\": " + SECRET);
        call("pay", "{\"card\":{\"" + SECRET + "\":1}}");
        call("findAccount", "{\"" + VALUE + "\":1}");
        call("check_operation", "{\"operation_id\":\"" + VALUE + "\"}");
        call(VALUE, "{}");

        assertThat(model.lastRequest().toString()).contains("{\"holder\":\"" + VALUE + "\"}", "\"token\":\"***\"");
    }

    @Test
    void wordsMeantForTheModelReachTheModelAlone() {
        Verdict verdict = Verdict.invalid("Nobody is called " + VALUE);
        belay = builder()
                .resultValidator("findAccount", Object.class, account -> verdict)
                .build();
        application.broken = Canaries.Part.WRITE;
        application.error = () -> ToolFailure.rejected(VALUE + " takes no cards");

        converse();

        shown.addAll(List.of(verdict, application.error.get(), Reconciliation.applied(SECRET)));
        assertThat(model.lastRequest().toString()).contains(verdict.reason(), "*** takes no cards");
    }

    @ParameterizedTest
    @EnumSource(Canaries.Part.class)
    void noPartsExceptionGetsOut(Canaries.Part part) {
        belay = builder().build();
        List<Supplier<Throwable>> kinds =
                List.of(application.error, () -> new IOException(SECRET), () -> new AssertionError(SECRET));

        for (Supplier<Throwable> kind : kinds) {
            application.error = kind;
            application.thrown.set(0);
            application.broken = part;
            application.replyIsLost = false;
            if (part == Canaries.Part.CARRIER) {
                // No request to the model is made without its context.
                shown.add(catchThrowableOfType(TaskFailedException.class, this::converse));
            } else {
                converse();
            }
            application.replyIsLost = true;
            pay(SECRET);
            recover();

            assertThat(application.thrown).hasPositiveValue();
        }
        application.broken = null;
    }

    @Test
    void anErrorInRecoveryIsNotLeftForTheJvmToPrint() {
        AtomicBoolean broken = new AtomicBoolean();
        belay = builder()
                .random(() -> {
                    if (broken.get()) {
                        throw new AssertionError(SECRET);
                    }
                    return 0;
                })
                .build();
        application.replyIsLost = true;
        pay(SECRET);
        broken.set(true);

        recover();

        broken.set(false);
        assertThat(logs.text()).contains("was put off: java.lang.AssertionError");
    }

    @Test
    void aDeadLetterInTheLogHoldsMetadataOnly() {
        belay = collector
                .attachTo(Belay.builder())
                .tools(application)
                .ledger(directory.resolve("belay.db"))
                .time(clock)
                .approver(request -> Approver.Answer.approve("rule"))
                .withoutBackgroundRecovery()
                .listener(shown::add)
                .build();
        application.replyIsLost = true;

        Outcome outcome = pay(SECRET);
        recover();

        assertThat(logs.text())
                .contains("Operation " + outcome.operationId().orElseThrow() + " of pay is NEEDS_REVIEW");
    }

    @Test
    void sqlitesErrorsDoNotGetOut() throws SQLException {
        belay = builder().build();
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("belay.db"));
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TRIGGER fails BEFORE INSERT ON belay_operations BEGIN SELECT RAISE(ABORT, '"
                    + SECRET + "'); END");
        }

        assertLedgerFailsQuietly();
    }

    @Test
    void aRowThatPostgresQuotesInItsErrorDoesNotGetOut() {
        TestDatabase database = Postgres.shared().newDatabase();
        belay = builder()
                .ledger(database.dataSource(), LedgerOptions.defaults().withSchema("ledger"))
                .build();
        database.execute("ALTER TABLE ledger.belay_operations ADD CONSTRAINT \"" + SECRET + "\" CHECK (FALSE)");

        assertLedgerFailsQuietly();
    }

    private void assertLedgerFailsQuietly() {
        converse();
        assertThat(pay(SECRET).status()).isEqualTo(TOOL_UNAVAILABLE);
        assertThat(logs.text()).contains("The ledger is unavailable");
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 401, 429, 500})
    void aProvidersBodyDoesNotGetOut(int status) throws IOException {
        belay = builder().build();
        HttpServer provider = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        provider.createContext("/", exchange -> {
            try (exchange) {
                toldToTheModel.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
                // Not JSON, so that even a 200 makes the client fail with the text in its exception.
                byte[] body =
                        ("data: " + SECRET.replace('-', '_') + " " + SECRET + "\n\n").getBytes(StandardCharsets.UTF_8);
                exchange.getResponseHeaders().add("Connection", "close");
                exchange.sendResponseHeaders(status, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        provider.start();
        try {
            failAgainst("http://127.0.0.1:" + provider.getAddress().getPort());
        } finally {
            provider.stop(0);
        }

        assertThat(toldToTheModel).hasSizeGreaterThanOrEqualTo(3);
    }

    /** The application is given the client's exception, as it would be without Belay. */
    private void failAgainst(String url) {
        List<ChatModel> clients = List.of(
                OpenAiChatModel.builder()
                        .httpClientBuilder(BelayHttpClient.builder())
                        .baseUrl(url)
                        .apiKey(SECRET)
                        .modelName("m-1")
                        .build(),
                AnthropicChatModel.builder()
                        .httpClientBuilder(BelayHttpClient.builder())
                        .baseUrl(url)
                        .apiKey(SECRET)
                        .modelName("m-1")
                        .build());
        for (ChatModel client : clients) {
            Assistant assistant = BelayAiServices.builder(Assistant.class, belay)
                    .chatModel(client)
                    .build();
            assertThatThrownBy(() -> assistant.chat(VALUE)).isInstanceOf(RuntimeException.class);
        }
        CompletableFuture<Object> ended = new CompletableFuture<>();
        BelayAiServices.builder(Streaming.class, belay)
                .streamingChatModel(OpenAiStreamingChatModel.builder()
                        .httpClientBuilder(BelayHttpClient.builder())
                        .baseUrl(url)
                        .apiKey(SECRET)
                        .modelName("m-1")
                        .build())
                .build()
                .chat(VALUE)
                .onCompleteResponse(ended::complete)
                .onError(ended::complete)
                .start();
        assertThat(ended.join()).isInstanceOf(Throwable.class);
    }

    @Test
    void aModelsOrAnAnswerCheckersExceptionStaysOutOfTheNotice() {
        belay = builder().build();
        model.calls("pay", payment(VALUE)).says(VALUE).fails(new IllegalStateException(SECRET));

        String answer = BelayAiServices.builder(Assistant.class, belay)
                .onReport(report -> {
                    throw new IllegalStateException(SECRET);
                })
                .answerValidator(String.class, text -> {
                    throw new IllegalStateException(SECRET);
                })
                .chatModel(model)
                .build()
                .chat(VALUE);

        assertThat(model.requests()).hasSize(3);
        assertThat(answer).contains("Pay").doesNotContain("canary");
    }

    @Test
    void theExceptionsChannelHasTheWholeExceptionOnceItIsEnabled() throws ReflectiveOperationException {
        belay = builder().build();
        application.broken = Canaries.Part.WRITE;
        logs.enableExceptions();

        String id = pay(SECRET).operationId().orElseThrow();

        assertThat(logs.text())
                .containsSubsequence(
                        "DEBUG dev.belay.exceptions - Attempt 1 of pay for " + id + " failed",
                        "IllegalStateException: " + SECRET,
                        "at dev.belay.telemetry.Canaries");
    }

    private void converse() {
        model.calls("findAccount", "{\"holder\":\"" + VALUE + "\"}")
                .calls("pay", payment(VALUE))
                .says("Done");
        String answer = BelayAiServices.builder(Assistant.class, belay)
                .onReport(shown::add)
                .chatModel(model)
                .build()
                .chat("Pay " + VALUE);
        shown.add(answer);
    }

    private String payment(String card) {
        return "{\"payee\":\"" + VALUE + ++payments + "\",\"card\":\"" + card + "\"}";
    }

    private Outcome pay(String card) {
        return call("pay", payment(card));
    }

    private Outcome call(String tool, String arguments) {
        try (Task task = belay.task(Caller.unnamed())) {
            Outcome outcome = task.call(tool, arguments);
            shown.addAll(List.of(outcome, task, task.report(), belay.health()));
            toldToTheModel.addAll(List.of(outcome.output(), outcome.message()));
            if (!outcome.isDone()) {
                toldToTheModel.add(ProblemDetails.of(outcome).toJson());
            }
            return outcome;
        }
    }

    /** Goes on until a doubt has been sent to review. */
    private void recover() {
        for (int pass = 0; pass < 2; pass++) {
            clock.advance(Duration.ofMinutes(10));
            belay.operations().recover();
        }
    }
}
