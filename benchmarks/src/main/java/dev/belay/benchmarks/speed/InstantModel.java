package dev.belay.benchmarks.speed;

import com.fasterxml.jackson.databind.node.TextNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.belay.benchmarks.speed.Catalog.Sample;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A model on loopback, with OpenAI's protocol. It asks for five calls at once, checks their results, and then answers. */
record InstantModel(String url) {
    static final String QUESTION = "What would these five orders cost?";
    static final String ANSWER = "Each order comes to 24.50.";

    private static final int CALLS = 5;
    private static final Pattern RIGHT_QUOTE = Pattern.compile("24\\.50");
    private static final String RECEIPT = Payments.receiptFor("invoice-");

    private static final String READ = function("quote", Sample.SMALL.arguments());
    private static final byte[] READS = asking(Collections.nCopies(CALLS, READ));
    private static final byte[] TEXT = completion("stop", "\"content\":\"" + ANSWER + '"');

    /** Asks for five reads. */
    static InstantModel reading(Bench bench) throws IOException {
        return start(bench, () -> READS);
    }

    /** Asks for four reads, and then for the payment of a new invoice. */
    static InstantModel paying(Bench bench, Payments payments) throws IOException {
        return start(bench, () -> {
            List<String> functions = new ArrayList<>(Collections.nCopies(CALLS - 1, READ));
            functions.add(function("pay", Payments.argumentsFor(payments.nextInvoice())));
            return asking(functions);
        });
    }

    private static InstantModel start(Bench bench, Supplier<byte[]> calls) throws IOException {
        // Without this, each reply waits for a delayed acknowledgement, which would hide both sides' cost.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> reply(exchange, calls));
        server.start();
        bench.atEnd(() -> server.stop(0));
        return new InstantModel("http://127.0.0.1:" + server.getAddress().getPort());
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
                {"id":"chat-1","created":1,"model":"instant","usage":{"prompt_tokens":9,"completion_tokens":9,"total_tokens":18},
                 "choices":[{"index":0,"finish_reason":"%s","message":{"role":"assistant",%s}}]}""".formatted(finishReason, message).getBytes(StandardCharsets.UTF_8);
    }
}
