package dev.belay.benchmarks.speed;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.langchain4j.BelayHttpClient;
import dev.belay.langchain4j.ToolSets;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.service.AiServices;
import java.io.IOException;
import java.sql.SQLException;
import java.util.UUID;

/** A turn of an assistant on LangChain4j, through its OpenAI client. */
final class AgentTurns {
    interface Assistant {
        String chat(String message);
    }

    private AgentTurns() {}

    static Side throughBelay(Bench bench) throws IOException {
        return chatting(guarded(bench, Belay.builder().tools(new Catalog()), InstantModel.reading(bench)));
    }

    static Side plain(Bench bench) throws IOException {
        return chatting(unguarded(InstantModel.reading(bench)).tools(ToolSets.unguarded(new Catalog())));
    }

    /** Each turn is in a new conversation with a random name, so Belay opens it from the ledger as it would a real one. */
    static Side writingThroughBelay(Bench bench) throws IOException {
        Payments payments = new Payments();
        Belay.Builder belay =
                Belay.builder().ledger(BelayWrites.auditedFile(bench, payments)).tools(new Catalog(), payments);
        return chatting(guarded(bench, belay, InstantModel.paying(bench, payments))
                .caller(() -> Caller.conversation(UUID.randomUUID().toString())));
    }

    static Side writingPlain(Bench bench) throws IOException, SQLException {
        Payments payments = new Payments();
        return chatting(unguarded(InstantModel.paying(bench, payments))
                .tools(ToolSets.unguarded(new Catalog(), new SqliteWrites(bench, payments))));
    }

    private static BelayAiServices<Assistant> guarded(Bench bench, Belay.Builder belay, InstantModel model) {
        BelayAiServices<Assistant> builder = BelayAiServices.builder(Assistant.class, bench.own(belay.build()));
        builder.chatModel(
                client(model).httpClientBuilder(BelayHttpClient.builder()).build());
        return builder;
    }

    private static AiServices<Assistant> unguarded(InstantModel model) {
        return AiServices.builder(Assistant.class).chatModel(client(model).build());
    }

    private static Side chatting(AiServices<Assistant> builder) {
        Assistant assistant = builder.build();
        return () -> Side.expect(InstantModel.ANSWER, assistant.chat(InstantModel.QUESTION));
    }

    private static OpenAiChatModel.OpenAiChatModelBuilder client(InstantModel model) {
        return OpenAiChatModel.builder()
                .baseUrl(model.url())
                .apiKey("dummy-key")
                .modelName("instant");
    }
}
