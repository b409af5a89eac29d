package dev.belay.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.TaskReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;

/** The examples of docs/spring-ai.md. */
class ManualExampleTest {
    @Test
    void theExamplesPayOnceForTheirCaller(@TempDir Path directory) {
        try (Provider provider = new Provider();
                Bank bank = new Bank()) {
            Path ledger = directory.resolve("belay.db");
            Payments payments = new Payments(bank);
            ChatModel model = provider.openAi(0);
            provider.calls("pay", "{'bill':'B-1','amount':'10'}").says("Paid.").says("Hello.");

            Belay belay = Belay.builder().ledger(ledger).tools(payments).build();
            ChatClient client = ChatClient.builder(model)
                    .defaultAdvisors(BelayAdvisor.of(belay).withSenderCheck())
                    .defaultTools(payments)
                    .build();
            try (belay) {
                Caller caller = Caller.conversation("chat-1").withPrincipal("ada");
                String answer = client.prompt("Pay bill B-1")
                        .advisors(advisors -> advisors.param(BelayAdvisor.CALLER, caller))
                        .call()
                        .content();
                assertThat(answer).isEqualTo("Paid.");
                assertThat(bank.applied).containsExactly("B-1 10");

                List<TaskReport> reports = new ArrayList<>();
                Budget budget = Budget.defaults().withModelRounds(6);
                BelayAdvisor advisor =
                        BelayAdvisor.of(belay, agent -> agent.budget(budget).onReport(reports::add));
                ChatClient.create(model)
                        .prompt("Hello")
                        .advisors(advisor)
                        .tools(advisor.toolCallbacks())
                        .call()
                        .content();
                assertThat(reports).hasSize(1);
            }
        }
    }
}
