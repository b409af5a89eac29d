package dev.belay.compatibility.programs;

import static dev.belay.compatibility.programs.Billing.KETTLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Approver;
import dev.belay.Authorizer;
import dev.belay.Caller;
import dev.belay.DeadLetter;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.Page;
import dev.belay.ProblemDetails;
import dev.belay.Task;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** From the pages on operations and approvals, and the runbook. */
class OperationsTest {
    private static final String SOFA = "{\"returnId\":\"R2\",\"amount\":500}";

    private final Billing billing = new Billing();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(billing);

    @Test
    void aTaskWithoutAModelPaysOnceUntilItAsksForARepeat() {
        try (Task task =
                kit.belay().task(Caller.conversation("c-1").withTenant("acme").withPrincipal("u-7"))) {
            Outcome outcome = task.call("credit", KETTLE);
            assertThat(outcome.status()).isEqualTo(Status.SUCCEEDED);
            assertThat(outcome.effect()).isEqualTo(Effect.APPLIED);
            assertThat(outcome.output()).get().asString().contains("R1");

            assertThat(task.call("credit", "{\"amount\":12.5,\"returnId\":\"R1\"}")
                            .status())
                    .isEqualTo(Status.ALREADY_DONE);
            assertThat(billing.payments.made()).hasSize(1);

            String id = outcome.operationId().orElseThrow();
            assertThat(task.call("repeat_operation", "{\"operation_id\":\"" + id + "\"}")
                            .isDone())
                    .isTrue();
            assertThat(billing.payments.made()).hasSize(2);
        }
    }

    @Test
    void aRuleApprovesSmallRefundsAndAPersonDeclinesALargeOne() {
        kit.configure(builder -> builder.approver(OperationsTest::review));

        assertThat(kit.call("refund", KETTLE).status()).isEqualTo(Status.SUCCEEDED);
        String id = kit.call("refund", SOFA).operationId().orElseThrow();
        kit.belay().operations().decline(id, "ops-1", "Not returned");

        assertThat(kit.call("refund", SOFA).failureClass()).contains(FailureClass.DENIED);
        assertThat(kit.belay().operations().history(id))
                .filteredOn(entry -> entry.kind() == HistoryEntry.Kind.DECLINED)
                .map(entry -> entry.actor().orElseThrow())
                .containsExactly("ops-1");
        assertThat(billing.payments.made()).containsExactly("R1 12.50");
    }

    private static Approver.Answer review(Approver.Request request) {
        return request.argument("amount", BigDecimal.class).compareTo(new BigDecimal("100")) <= 0
                ? Approver.Answer.approve("small-refund-rule")
                : Approver.Answer.leaveToAPerson();
    }

    @Test
    void anAuthorizerDenies() {
        Authorizer authorizer = (caller, tool, scopes) -> caller.principal().isPresent();
        kit.configure(builder -> builder.authorizer(authorizer));

        assertThat(kit.call("credit", KETTLE).failureClass()).contains(FailureClass.DENIED);
        assertThat(billing.payments.made()).isEmpty();
    }

    @Test
    void aDoubtBlocksARewordedCallUntilItsOwnerResolvesIt() {
        CompletableFuture<DeadLetter> delivered = new CompletableFuture<>();
        kit.configure(builder -> builder.defaultOwner("billing").deadLetters(delivered::complete));
        kit.inject("credit", Fault.timeoutAfterCommit());

        assertThat(kit.call("credit", KETTLE).status()).isEqualTo(Status.NEEDS_REVIEW);
        assertThat(kit.call("credit", KETTLE.replace("R1", "r1")).status()).isEqualTo(Status.BLOCKED);
        kit.recoverAfter(Duration.ofSeconds(5));
        DeadLetter letter = delivered.join();
        assertThat(letter.action()).isEqualTo(DeadLetter.Action.RESOLVE);
        assertThat(letter.owner()).isEqualTo("billing");
        kit.belay().operations().resolve(letter.operationId(), Effect.APPLIED, "ops-1", "It is on the statement");

        assertThat(kit.call("credit", KETTLE).status()).isEqualTo(Status.ALREADY_DONE);
        assertThat(billing.payments.made()).hasSize(1);
    }

    @Test
    void aReconcilerSettlesALostReply() {
        kit.inject("charge", Fault.timeoutAfterCommit());

        Outcome outcome = kit.call("charge", "{\"card\":\"4242424242424242\",\"amount\":5}");

        Operation operation = kit.belay()
                .operations()
                .get(outcome.operationId().orElseThrow())
                .orElseThrow();
        assertThat(operation.state()).isEqualTo(OperationState.SUCCEEDED);
        assertThat(operation.arguments()).get().asString().doesNotContain("4242");
        assertThat(billing.payments.made()).containsExactly("card 5");
    }

    @Test
    void aThrottledCallIsA429AndAnOperatorRetriesIt() {
        kit.inject("credit", Fault.throttle(Duration.ofMinutes(2)));
        Outcome outcome = kit.call("credit", KETTLE);

        ProblemDetails problem = ProblemDetails.of(outcome);
        int status = problem.status();
        Map<String, String> headers = problem.headers();
        String body = problem.toJson();
        assertThat(status).isEqualTo(429);
        assertThat(headers).containsKey("Retry-After");
        assertThat(body).contains("urn:belay:outcome:tool-unavailable", "RATE_LIMITED", "NOT_APPLIED", "TRY_LATER");

        kit.clock().advance(Duration.ofMinutes(3));
        Operations operations = kit.belay().operations();
        Page<Operation> deferred = operations.list(
                OperationQuery.all().withStates(OperationState.DEFERRED).withTool("credit"));
        assertThat(operations.retry(deferred.items().get(0).id(), "ops-1").status())
                .isEqualTo(Status.SUCCEEDED);
        assertThat(operations.backlog(null).count(OperationState.DEFERRED)).isZero();
        assertThat(billing.payments.made()).hasSize(1);
    }
}
