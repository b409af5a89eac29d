package dev.belay.benchmarks.speed;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.belay.benchmarks.speed.Catalog.Line;
import dev.belay.benchmarks.speed.Catalog.Quote;
import dev.belay.springai.BelayAdvisor;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.tool.annotation.Tool;

/** A turn with four reads and a payment on Spring AI's {@code ChatClient}, through its OpenAI client. */
final class SpringAiTurns {
    /** Makes a payment, and returns its receipt. */
    interface Payer {
        String pay(String invoice, long cents) throws SQLException;
    }

    /** The tools of the other cases, with Spring AI's annotation. */
    static final class Shop {
        private final Catalog catalog = new Catalog();
        private final Payer payer;

        Shop(Payer payer) {
            this.payer = payer;
        }

        @Tool(description = "Price an order")
        @ReadOnly
        Quote quote(@NotBlank String customer, @Size(min = 1, max = 500) List<@Valid Line> lines) {
            return catalog.quote(customer, lines);
        }

        @Tool(description = "Pay an invoice")
        @SideEffect
        String pay(@NotBlank String invoice, @Positive long cents) throws SQLException {
            return payer.pay(invoice, cents);
        }
    }

    private SpringAiTurns() {}

    /** Each turn is in a new conversation with a random name. */
    static Side throughBelay(Bench bench) throws IOException {
        Payments payments = new Payments();
        Shop shop = new Shop(payments::pay);
        Belay belay = bench.own(Belay.builder()
                .ledger(BelayWrites.auditedFile(bench, payments))
                .tools(shop)
                .build());
        ChatClient client = client(InstantModel.paying(bench, payments), shop)
                .defaultAdvisors(BelayAdvisor.of(belay).withSenderCheck())
                .build();
        return () -> {
            Caller caller = Caller.conversation(UUID.randomUUID().toString());
            chat(client.prompt().advisors(advisors -> advisors.param(BelayAdvisor.CALLER, caller)));
        };
    }

    static Side plain(Bench bench) throws IOException, SQLException {
        Payments payments = new Payments();
        Shop shop = new Shop(new SqliteWrites(bench, payments)::pay);
        ChatClient client = client(InstantModel.paying(bench, payments), shop).build();
        return () -> chat(client.prompt());
    }

    private static ChatClient.Builder client(InstantModel model, Shop shop) {
        OpenAiChatOptions options = OpenAiChatOptions.builder()
                .baseUrl(model.url())
                .apiKey("dummy-key")
                .model("instant")
                .build();
        return ChatClient.builder(OpenAiChatModel.builder().options(options).build())
                .defaultTools(shop);
    }

    private static void chat(ChatClient.ChatClientRequestSpec request) {
        Side.expect(
                InstantModel.ANSWER,
                String.valueOf(request.user(InstantModel.QUESTION).call().content()));
    }
}
