package dev.belay.benchmarks.speed;

import com.fasterxml.jackson.databind.node.TextNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.benchmarks.speed.Catalog.Sample;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.langchain4j.BelayHttpClient;
import dev.belay.langchain4j.ToolSets;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.service.AiServices;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A turn through the OpenAI client, with a model on loopback that asks for five calls at once, and then answers. The calls
 * are five reads, or four reads and a payment.
 */
final class AgentTurns {
    private static final int CALLS = 5;
    private static final String ANSWER = "Each order comes to 24.50.";
    private static final Pattern RIGHT_QUOTE = Pattern.compile("24\\.50");
    private static final String RECEIPT = Payments.receiptFor("invoice-");

    private static final String READ = function("quote", Sample.SMALL.arguments());
    private static final byte[] READS = asking(Collections.nCopies(CALLS, READ));
    private static final byte[] TEXT = completion("stop", "\"content\":\"" + ANSWER + '"');

    interface Assistant {
        String chat(String message);
    }

    private AgentTurns() {}

    static Side throughBelay(Bench bench) throws IOException {
        return chatting(guarded(bench, Belay.builder().tools(new Catalog()), () -> READS));
    }

    static Side plain(Bench bench) throws IOException {
        return chatting(unguarded(bench, () -> READS).tools(ToolSets.unguarded(new Catalog())));
    }

    /** Each turn is in a new conversation with a random name, so Belay opens it from the ledger as it would a real one. */
    static Side writingThroughBelay(Bench bench) throws IOException {
        Payments payments = new Payments();
        Belay.Builder belay =
                Belay.builder().ledger(BelayWrites.auditedFile(bench, payments)).tools(new Catalog(), payments);
        return chatting(guarded(bench, belay, () -> readsAndPayment(payments))
                .caller(() -> Caller.conversation(UUID.randomUUID().toString())));
    }

    static Side writingPlain(Bench bench) throws IOException, SQLException {
        Payments payments = new Payments();
        return chatting(unguarded(bench, () -> readsAndPayment(payments))
                .tools(ToolSets.unguarded(new Catalog(), new SqliteWrites(bench, payments))));
    }

    private static BelayAiServices<Assistant> guarded(Bench bench, Belay.Builder belay, Supplier<byte[]> calls)
            throws IOException {
        BelayAiServices<Assistant> builder = BelayAiServices.builder(Assistant.class, bench.own(belay.build()));
        builder.chatModel(
                model(bench, calls).httpClientBuilder(BelayHttpClient.builder()).build());
        return builder;
    }

    private static AiServices<Assistant> unguarded(Bench bench, Supplier<byte[]> calls) throws IOException {
        return AiServices.builder(Assistant.class).chatModel(model(bench, calls).build());
    }

    private static Side chatting(AiServices<Assistant> builder) {
        Assistant assistant = builder.build();
        return () -> Side.expect(ANSWER, assistant.chat("What would these five orders cost?"));
    }

    private static OpenAiChatModel.OpenAiChatModelBuilder model(Bench bench, Supplier<byte[]> calls)
            throws IOException {
        // Without this, each reply waits for a delayed acknowledgement, which would hide both sides' cost.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> reply(exchange, calls));
        server.start();
        bench.atEnd(() -> server.stop(0));
        return OpenAiChatModel.builder()
                .baseUrl("http://127.0.0.1:" + server.getAddress().getPort())
                .apiKey("dummy-key")
                .modelName("instant");
    }

    private static void reply(HttpExchange exchange, Supplier<byte[]> calls) throws IOException {
        try (exchange) {
            String request = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            boolean afterTools = request.contains("\"tool_call_id\"");
            long quotes = RIGHT_QUOTE.matcher(request).results().count();
            Side.expect(afterTools ? CALLS : 0L, quotes + (request.contains(RECEIPT) ? 1 : 0));
            byte[] body = afterTools ? TEXT : calls.get();
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static byte[] readsAndPayment(Payments payments) {
        List<String> functions = new ArrayList<>(Collections.nCopies(CALLS - 1, READ));
        functions.add(function("pay", Payments.argumentsFor(payments.nextInvoice())));
        return asking(functions);
    }

    private static String function(String name, String arguments) {
        return "{\"name\":\"" + name + "\",\"arguments\":" + TextNode.valueOf(arguments) + '}';
    }

    private static byte[] asking(List<String> functions) {
        return completion(
                "tool_calls",
                IntStream.range(0, functions.size())
                        .mapToObj(i -> "{\"id\":\"call_" + i + "\",\"type\":\"function\",\"function\":"
                                + functions.get(i) + '}')
                        .collect(Collectors.joining(",", "\"tool_calls\":[", "]")));
    }

    private static byte[] completion(String finishReason, String message) {
        return """
                {"id":"chat-1","model":"instant","usage":{"prompt_tokens":9,"completion_tokens":9,"total_tokens":18},
                 "choices":[{"index":0,"finish_reason":"%s","message":{"role":"assistant",%s}}]}""".formatted(finishReason, message).getBytes(StandardCharsets.UTF_8);
    }
}
