package dev.belay.sqs;

import static dev.belay.OperationState.DEFERRED;
import static dev.belay.OperationState.NEEDS_REVIEW;
import static dev.belay.OperationState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Attempt;
import dev.belay.Caller;
import dev.belay.DeadLetter;
import dev.belay.Effect;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.Policy;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import dev.langchain4j.agent.tool.Tool;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.elasticmq.rest.sqs.SQSRestServer;
import org.elasticmq.rest.sqs.SQSRestServerBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;

class SqsDeadLettersTest {
    private static final Fault THROTTLED = Fault.throttle(Duration.ofSeconds(1));

    /** For each of the next polls, whether it misses the messages, as one of SQS's own may. */
    private static final Queue<Boolean> MISSES = new ConcurrentLinkedQueue<>();

    private static String emptyQueueUrl;
    private static SQSRestServer elasticMq;
    private static SqsClient sqs;

    private final Payments payments = new Payments();
    private String queueUrl;
    private SqsDeadLetters letters;

    @RegisterExtension
    final BelayExtension kit = new BelayExtension()
            .tools(payments)
            .configure(builder -> builder.policy(Policy.defaults().withMaxAttempts(1))
                    .deadLetters(letter -> letters.deliver(letter)));

    /** A service that ignores keys, so that every second dispatch shows. */
    static class Payments {
        final List<String> made = new CopyOnWriteArrayList<>();
        volatile Reconciliation<String> finding = Reconciliation.notSeenYet();

        @Tool("Pay an invoice")
        @SideEffect(singleChange = true)
        String pay(@OperationKey String invoice) {
            made.add(invoice);
            return "paid";
        }

        @Tool("Add a tip to an invoice")
        @SideEffect(singleChange = true)
        String tip(String invoice) {
            return pay(invoice);
        }

        @Tool("Send a receipt")
        @SideEffect(singleChange = true, dependency = "mail")
        String mail(String text) {
            return "sent";
        }

        @Tool("Set the credit limit")
        @Idempotent(natural = true)
        String setLimit(int limit) {
            made.add("limit " + limit);
            return "set";
        }

        @Tool("Pay an invoice under a key")
        @Idempotent(keyTtl = "24h")
        String payUnderKey(String invoice, Attempt attempt) {
            return pay(invoice);
        }

        @Reconciles("payUnderKey")
        Reconciliation<String> findUnderKey() {
            return finding;
        }

        @Reconciles("pay")
        Reconciliation<String> find(Attempt attempt) {
            return finding;
        }
    }

    /** Unlike SQS, ElasticMQ answers a short poll from the whole queue, so there is no need to wait. */
    private static final class ShortPolls implements ExecutionInterceptor {
        @Override
        public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
            if (!(context.request() instanceof ReceiveMessageRequest receive)) {
                return context.request();
            }
            String url = Boolean.TRUE.equals(MISSES.poll()) ? emptyQueueUrl : receive.queueUrl();
            return receive.toBuilder().queueUrl(url).waitTimeSeconds(0).build();
        }
    }

    @BeforeAll
    static void start() {
        elasticMq = SQSRestServerBuilder.withInterface("127.0.0.1")
                .withDynamicPort()
                .start();
        int port = elasticMq.waitUntilStarted().localAddress().getPort();
        sqs = SqsClient.builder()
                .endpointOverride(URI.create("http://127.0.0.1:" + port))
                .region(Region.US_EAST_1)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")))
                .defaultsMode(DefaultsMode.STANDARD)
                .overrideConfiguration(client -> client.defaultProfileFile(
                                ProfileFile.aggregator().build())
                        .addExecutionInterceptor(new ShortPolls()))
                .build();
        emptyQueueUrl = sqs.createQueue(request -> request.queueName("empty")).queueUrl();
    }

    @AfterAll
    static void stop() {
        sqs.close();
        elasticMq.stopAndWait();
    }

    @BeforeEach
    void createQueue() {
        useQueue(UUID.randomUUID().toString(), Map.of());
    }

    @Test
    void aLetterSaysWhoMustDoWhatAndHoldsNoArgument() {
        String id = stuck("secret-invoice", THROTTLED);

        assertThat(bodies())
                .singleElement()
                .asString()
                .contains(id, "\"state\":\"DEFERRED\"", "\"action\":\"RETRY_OR_WITHDRAW\"", "acme\\uFFFF\\u0001")
                .doesNotContain("secret-invoice");
    }

    @Test
    void aLetterDeliveredTwiceStartsOneRoundEvenIfThatRoundFails() {
        String id = stuck("A", THROTTLED);
        String first = bodies().get(0);
        send(first);
        kit.inject("pay", THROTTLED);

        assertThat(redrive().deleted()).isEqualTo(2);
        send(first);
        assertThat(redrive()).isEqualTo(new RedriveReport(List.of(), 1, 0, 0));
        kit.expect().attempts("pay", 2).operations("pay", DEFERRED);

        kit.recoverAfter(Duration.ofMinutes(1)); // the failed round's own letter
        assertThat(redrive().outcomes()).extracting(Outcome::status).containsExactly(Outcome.Status.SUCCEEDED);
        assertThat(stateOf(id)).isEqualTo(SUCCEEDED);
        assertThat(payments.made).containsExactly("A");
        assertThat(bodies()).isEmpty();
    }

    @Test
    void pollsThatComeBackEmptyDoNotEndARedrive() {
        stuck("A", THROTTLED);
        String body = bodies().get(0);
        IntStream.range(0, 14).forEach(copy -> send(body));
        MISSES.addAll(List.of(true, true, false, true, true));

        assertThat(redrive().deleted()).isEqualTo(15);
        assertThat(payments.made).containsExactly("A");
    }

    @Test
    void redrivesThatRunAtOnceStartOneRound() {
        stuck("A", THROTTLED);
        String body = bodies().get(0);
        IntStream.range(0, 39).forEach(copy -> send(body));
        kit.inject("pay", THROTTLED);

        IntStream.range(0, 4)
                .mapToObj(i -> CompletableFuture.supplyAsync(this::redrive, work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);

        kit.expect().attempts("pay", 2);
        assertThat(payments.made).isEmpty();
    }

    @Test
    void ofTheWordingsThatAConversationTriedDuringAnOutageOnlyTheLastIsRetried() {
        for (String wording : List.of("A", "invoice A", "A, please")) {
            kit.inject("tip", THROTTLED).call("tip", "{\"invoice\":\"" + wording + "\"}");
            kit.recoverAfter(Duration.ofMinutes(1));
        }

        for (int redrives = 0; redrives < 2; redrives++) {
            RedriveReport report = redrive();
            assertThat(report.kept()).isEqualTo(2);
            assertThat(report.outcomes())
                    .filteredOn(outcome -> outcome.blockedBy().isPresent())
                    .hasSize(2);
        }
        assertThat(payments.made).containsExactly("A, please");
    }

    @Test
    void aRefusedLetterIsReportedOnceWithTheOtherOperationAndKeptUntilAPersonDecides() {
        String id = deferred("tip", "{\"invoice\":\"rent\"}");
        send(bodies().get(0));
        String other = kit.call("tip", "{\"invoice\":\"Rent\"}").operationId().orElseThrow();
        int steps = operations().history(id).size();

        for (Operations desk : List.of(operations(), operations().despite(other))) {
            RedriveReport report = letters.redrive(desk, "ops-1");
            assertThat(report.kept()).isEqualTo(2);
            assertThat(report.outcomes()).singleElement().satisfies(refusal -> {
                assertThat(refusal.status()).isEqualTo(Outcome.Status.BLOCKED);
                assertThat(refusal.operationId()).contains(id);
                assertThat(refusal.blockedBy()).contains(other);
            });
        }
        assertThat(operations().history(id)).hasSize(steps);

        operations().withdraw(id, "ops-1");
        assertThat(redrive()).isEqualTo(new RedriveReport(List.of(), 2, 0, 0));
        assertThat(payments.made).containsExactly("Rent");
    }

    @Test
    void anUnrelatedSideEffectOfTheConversationHoldsNoLetterBack() {
        deferred("tip", "{\"invoice\":\"rent\"}");
        kit.call("mail", "{\"text\":\"Your tip is delayed\"}");

        assertThat(redrive().deleted()).isEqualTo(1);
        assertThat(payments.made).containsExactly("rent");
    }

    @Test
    void anOlderWordingDoesNotRunInPlaceOfANewerOneThatFailsAgain() {
        deferred("tip", "{\"invoice\":\"A\"}");
        deferred("tip", "{\"invoice\":\"No, B\"}");
        kit.inject("tip", THROTTLED);

        assertThat(redrive().kept()).isEqualTo(1);
        assertThat(payments.made).isEmpty();
    }

    @Test
    void aValueThatWasSetSinceIsNotOverwritten() {
        deferred("setLimit", "{\"limit\":1}");
        kit.call("setLimit", "{\"limit\":2}");

        redrive();

        assertThat(payments.made).containsExactly("limit 2");
    }

    @Test
    void aStaleLetterRunsNothing() {
        operations().withdraw(stuck("withdrawn", THROTTLED), "ops-1");
        operations().resolve(stuck("resolved", Fault.timeoutBeforeCommit()), Effect.NOT_APPLIED, "ops-1", "Asked");
        operations().retry(stuck("retried", THROTTLED), "ops-1");
        stuck("expired", THROTTLED);
        kit.recoverAfter(Duration.ofDays(2));

        assertThat(redrive()).isEqualTo(new RedriveReport(List.of(), 4, 0, 0));
        assertThat(payments.made).containsExactly("retried");
    }

    @Test
    void aDoubtStaysInTheQueueUntilItsReconcilerFindsIt() {
        String id = stuck("A", Fault.timeoutAfterCommit());
        kit.recoverAfter(Duration.ofHours(2));

        assertThat(redrive().kept()).isEqualTo(1);
        assertThat(stateOf(id)).isEqualTo(NEEDS_REVIEW);

        payments.finding = Reconciliation.applied("paid");
        assertThat(redrive().deleted()).isEqualTo(1);
        assertThat(stateOf(id)).isEqualTo(SUCCEEDED);
        assertThat(payments.made).containsExactly("A");
    }

    @Test
    void aDoubtThatCouldBeReplayedIsReconciledFirst() {
        kit.inject("payUnderKey", Fault.timeoutAfterCommit()).call("payUnderKey", "{\"invoice\":\"A\"}");
        kit.recoverAfter(Duration.ofMinutes(16));
        kit.recoverAfter(Duration.ofMinutes(1));
        payments.finding = Reconciliation.applied("paid");

        assertThat(redrive().deleted()).isEqualTo(1);

        kit.expect().attempts("payUnderKey", 1).operations("payUnderKey", SUCCEEDED);
    }

    @Test
    void aDoubtThatWasNeverAppliedIsRetried() {
        String id = stuck("A", Fault.timeoutBeforeCommit());
        payments.finding = Reconciliation.neverApplied();

        assertThat(redrive().deleted()).isEqualTo(1);
        assertThat(stateOf(id)).isEqualTo(SUCCEEDED);
        assertThat(payments.made).containsExactly("A");
    }

    @Test
    void messagesThatItCannotActOnStayAndBlockNothing() {
        String id = stuck("A", THROTTLED);
        String letter = bodies().get(0);
        sqs.purgeQueue(request -> request.queueUrl(queueUrl));
        List<String> poison = List.of(
                "not JSON",
                "null",
                "{}",
                "[".repeat(5000),
                letter.replace(id, "\\u0000"),
                letter.replace(id, UUID.randomUUID().toString()),
                letter.replaceFirst("\"revision\":\\d+", "\"revision\":99"));
        poison.forEach(this::send);
        poison.forEach(this::send);
        send(letter.replace("RETRY_OR_WITHDRAW", "CHECK_FOR_DUPLICATE"));
        send(letter);

        assertThat(redrive())
                .extracting(RedriveReport::deleted, RedriveReport::kept, RedriveReport::unreadable)
                .containsExactly(1, 1, 14);
        assertThat(payments.made).containsExactly("A");
        assertThat(bodies()).isNotEmpty();
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"RETRY_OR_WITHDRAW", "RESOLVE"})
    void aLetterThatOnlyAPersonCanActOnStaysThoughItsOperationHasSettled(DeadLetter.Action action) {
        String id = stuck("A", THROTTLED);
        String letter = bodies().get(0);
        sqs.purgeQueue(request -> request.queueUrl(queueUrl));
        operations().withdraw(id, "ops-1");
        send(letter.replace("RETRY_OR_WITHDRAW", action.name()));

        assertThat(redrive())
                .extracting(RedriveReport::deleted, RedriveReport::kept)
                .containsExactly(0, 1);
    }

    @Test
    void aLetterOutlivesAnOutageOfItsQueueAndAFifoQueueServesToo() {
        sqs.deleteQueue(request -> request.queueUrl(queueUrl));
        stuck("A", THROTTLED);
        useQueue("letters.fifo", Map.of(QueueAttributeName.FIFO_QUEUE, "true"));
        kit.recoverAfter(Duration.ofMinutes(5));

        RedriveReport report = letters.redrive(operations(), "ops-1");

        assertThat(report.deleted()).isEqualTo(1);
        assertThat(payments.made).containsExactly("A");
    }

    /** Makes an operation that needs a person, and lets its letter go out. */
    private String stuck(String invoice, Fault fault) {
        kit.onBehalfOf(Caller.conversation(invoice).withTenant("acme\uffff\u0001"));
        Outcome outcome = kit.inject("pay", fault).call("pay", "{\"invoice\":\"" + invoice + "\"}");
        kit.recoverAfter(Duration.ofMinutes(16));
        kit.recoverAfter(Duration.ofMinutes(1));
        return outcome.operationId().orElseThrow();
    }

    private String deferred(String tool, String arguments) {
        Outcome outcome = kit.inject(tool, THROTTLED).call(tool, arguments);
        kit.recoverAfter(Duration.ofMinutes(1));
        return outcome.operationId().orElseThrow();
    }

    private void useQueue(String name, Map<QueueAttributeName, String> attributes) {
        queueUrl = sqs.createQueue(request -> request.queueName(name).attributes(attributes))
                .queueUrl();
        letters = new SqsDeadLetters(sqs, queueUrl);
    }

    private RedriveReport redrive() {
        return letters.redrive(operations(), "ops-1");
    }

    private Operations operations() {
        return kit.belay().operations();
    }

    private OperationState stateOf(String id) {
        return operations().get(id).orElseThrow().state();
    }

    private void send(String body) {
        sqs.sendMessage(request -> request.queueUrl(queueUrl).messageBody(body));
    }

    /** Looks at the first messages, and leaves them visible. */
    private List<String> bodies() {
        List<Message> messages = sqs.receiveMessage(
                        request -> request.queueUrl(queueUrl).maxNumberOfMessages(10))
                .messages();
        messages.forEach(message -> sqs.changeMessageVisibility(request -> request.queueUrl(queueUrl)
                .receiptHandle(message.receiptHandle())
                .visibilityTimeout(0)));
        return messages.stream().map(Message::body).toList();
    }
}
