package dev.belay.compatibility.programs;

import static dev.belay.compatibility.programs.Billing.KETTLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.belay.Belay;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.Verdict;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.langchain4j.TaskFailedException;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.UserMessage;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** From the README, and the pages on the model and on budgets. */
class AssistantTest {
    interface Assistant {
        String chat(String message);
    }

    interface Support {
        String chat(@MemoryId Caller caller, @UserMessage String message);
    }

    interface Streaming {
        TokenStream chat(String message);
    }

    record Settlement(List<String> operationIds, List<String> sources) {}

    interface Clerk {
        Settlement settle(String message);
    }

    private final Billing billing = new Billing();
    private final ScriptedModel model = new ScriptedModel();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(billing);

    @Test
    void theQuickStartRefundsOnceItIsApproved(@TempDir Path directory) {
        model.calls("findReturn", "{\"returnId\":\"R1\"}")
                .calls("refund", KETTLE)
                .says("I have asked.");

        try (Belay belay = Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .tools(billing)
                .build()) {
            Assistant assistant = BelayAiServices.builder(Assistant.class, belay)
                    .chatModel(model)
                    .chatMemory(MessageWindowChatMemory.withMaxMessages(50))
                    .build();
            String answer = assistant.chat("Please refund return R1");
            assertThat(answer).startsWith("I have asked.").contains("approval");
            assertThat(billing.payments.made()).isEmpty();

            for (Operation pending : belay.operations().list(OperationState.AWAITING_APPROVAL)) {
                belay.operations().approve(pending.id(), "ops-1");
            }
        }

        assertThat(billing.payments.made()).containsExactly("R1 12.50");
    }

    @Test
    void aDoubtIsReportedAndTheNoticeIsTheApplications() {
        List<TaskReport> reports = new ArrayList<>();
        kit.inject("credit", Fault.timeoutAfterCommit());
        model.calls("credit", KETTLE).says("Credited.");

        Support support = BelayAiServices.builder(Support.class, kit.belay())
                .chatModel(model)
                .chatMemoryProvider(caller -> MessageWindowChatMemory.withMaxMessages(40))
                .onReport(reports::add)
                .notice(report -> "Please check this on your account page.")
                .build();
        Caller caller = Caller.conversation("c-1").withTenant("acme").withPrincipal("u-7");
        String answer = support.chat(caller, "Credit return R1");

        assertThat(answer).endsWith("Please check this on your account page.");
        assertThat(reports).map(TaskReport::caller).containsExactly(caller);
        assertThat(reports.get(0).unfulfilled())
                .map(entry -> entry.outcome().status())
                .containsExactly(Outcome.Status.NEEDS_REVIEW);
    }

    @Test
    void aStreamRunsItsCallAndEndsWithTheAnswer() {
        model.calls("credit", KETTLE).says("Credited.");
        CompletableFuture<String> answer = new CompletableFuture<>();

        BelayAiServices.builder(Streaming.class, kit.belay())
                .streamingChatModel(model.streaming())
                .build()
                .chat("Credit return R1")
                .onPartialResponse(text -> {})
                .onCompleteResponse(
                        response -> answer.complete(response.aiMessage().text()))
                .onError(answer::completeExceptionally)
                .start();

        assertThat(answer.join()).isEqualTo("Credited.");
        assertThat(billing.payments.made()).containsExactly("R1 12.50");
    }

    @Test
    void anInventedOperationIsRepairedAndAnAnswerWithoutSourcesIsRefused() {
        Budget budget = Budget.defaults()
                .withTime(Duration.ofMinutes(2))
                .withModelRounds(12)
                .withSideEffects(3)
                .withCost(new BigDecimal("0.50"), new BigDecimal("3.00"), new BigDecimal("15.00"));
        Clerk clerk = BelayAiServices.builder(Clerk.class, kit.belay())
                .chatModel(model)
                .budget(budget)
                .claimedOperations(Settlement.class, Settlement::operationIds)
                .answerValidator(Settlement.class, AssistantTest::hasSources)
                .build();
        model.says("{\"operationIds\":[\"invented\"],\"sources\":[\"R1\"]}")
                .says("{\"operationIds\":[],\"sources\":[\"R1\"]}")
                .says("{\"operationIds\":[],\"sources\":[]}");

        assertThat(clerk.settle("Settle R1")).isEqualTo(new Settlement(List.of(), List.of("R1")));
        assertThatExceptionOfType(TaskFailedException.class)
                .isThrownBy(() -> clerk.settle("Settle R9"))
                .extracting(TaskFailedException::failureClass)
                .isEqualTo(FailureClass.INSUFFICIENT_CONTEXT);
    }

    static Verdict hasSources(Settlement answer) {
        return answer.sources().isEmpty() ? Verdict.insufficientContext("No source was found.") : Verdict.valid();
    }
}
