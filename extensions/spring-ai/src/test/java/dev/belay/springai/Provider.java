package dev.belay.springai;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.belay.testkit.conformance.AgentConformance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.springframework.ai.anthropic.AnthropicChatModel;
import org.springframework.ai.anthropic.AnthropicChatOptions;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;

/** Answers in OpenAI's and Anthropic's wire formats from a script, on loopback. Each reply costs 10 and 5 tokens. */
final class Provider implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    final List<JsonNode> requests = new CopyOnWriteArrayList<>();

    private final Queue<Reply> script = new ConcurrentLinkedQueue<>();
    private final HttpServer server;
    private volatile Function<JsonNode, Reply> replies =
            request -> script.isEmpty() ? new Reply(418, "", List.of(), false) : script.remove();

    private record Reply(int status, String text, List<String> namesAndArguments, boolean cutOff) {}

    Provider() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", this::answer);
        server.start();
    }

    ChatModel openAi(int retries) {
        return OpenAiChatModel.builder()
                .options(OpenAiChatOptions.builder()
                        .baseUrl(url())
                        .apiKey("dummy")
                        .model("gpt")
                        .maxRetries(retries)
                        .build())
                .build();
    }

    ChatModel anthropic(int retries) {
        return AnthropicChatModel.builder()
                .options(AnthropicChatOptions.builder()
                        .baseUrl(url())
                        .apiKey("dummy")
                        .model("claude")
                        .maxRetries(retries)
                        .build())
                .build();
    }

    private String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    Provider says(String text) {
        script.add(new Reply(200, text, List.of(), false));
        return this;
    }

    /** One reply with these calls. Their arguments are written with single quotes. */
    Provider calls(String... namesAndArguments) {
        script.add(new Reply(200, "", List.of(namesAndArguments), false));
        return this;
    }

    Provider isCutOffIn(String name, String arguments) {
        script.add(new Reply(200, "", List.of(name, arguments), true));
        return this;
    }

    Provider fails(int status, int times) {
        for (int i = 0; i < times; i++) {
            script.add(new Reply(status, "", List.of(), false));
        }
        return this;
    }

    /** Passes each request to the conformance suite's model, in place of the script. */
    void speaksFor(AgentConformance.Model model) {
        replies = request -> {
            try {
                AgentConformance.Reply reply = model.reply(textsIn(request).toList());
                List<String> call = reply.call()
                        .map(made -> List.of(made.name(), made.arguments()))
                        .orElse(List.of());
                return new Reply(200, reply.text(), call, false);
            } catch (RuntimeException failure) {
                return new Reply(400, "", List.of(), false);
            }
        };
    }

    private static Stream<String> textsIn(JsonNode node) {
        return node.isTextual()
                ? Stream.of(node.asText())
                : StreamSupport.stream(node.spliterator(), false).flatMap(Provider::textsIn);
    }

    JsonNode lastRequest() {
        return requests.get(requests.size() - 1);
    }

    /** The last request's messages as JSON, without the contract. */
    String shown() {
        List<JsonNode> messages = new ArrayList<>();
        lastRequest().path("messages").forEach(messages::add);
        return messages.stream()
                .filter(message -> !message.path("role").asText().equals("system"))
                .map(JsonNode::toString)
                .collect(Collectors.joining("\n"));
    }

    private void answer(HttpExchange exchange) throws IOException {
        JsonNode request = JSON.readTree(exchange.getRequestBody());
        requests.add(request);
        Reply reply = replies.apply(request);
        boolean streams = request.path("stream").asBoolean() && reply.status() == 200;
        String body = reply.status() != 200
                ? "{\"type\":\"error\",\"error\":{\"type\":\"api_error\",\"message\":\"Try later\"}}"
                : exchange.getRequestURI().getPath().endsWith("/messages")
                        ? asAnthropic(reply, streams)
                        : asOpenAi(reply, streams);
        byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().add("Content-Type", streams ? "text/event-stream" : "application/json");
        exchange.getResponseHeaders().add("Retry-After-Ms", "1");
        exchange.sendResponseHeaders(reply.status(), bytes.length);
        exchange.getResponseBody().write(bytes);
        exchange.close();
    }

    private String asOpenAi(Reply reply, boolean streams) {
        List<String> calls = new ArrayList<>();
        for (int i = 0; i < reply.namesAndArguments().size(); i += 2) {
            calls.add(json(
                    "{'index':%d,'id':'%s','type':'function','function':{'name':'%s','arguments':%s}}",
                    i / 2, id(i), reply.namesAndArguments().get(i), quote(arguments(reply, i))));
        }
        String finish = reply.cutOff() ? "length" : calls.isEmpty() ? "stop" : "tool_calls";
        String toolCalls = calls.isEmpty() ? "" : json(",'tool_calls':%s", calls);
        String envelope = "{'id':'r','created':1,'model':'gpt','choices':[%s]%s}";
        String usage = json(",'usage':{'prompt_tokens':10,'completion_tokens':5,'total_tokens':15}");
        if (!streams) {
            String message = json("{'role':'assistant','content':%s%s}", quote(reply.text()), toolCalls);
            return json(envelope, json("{'index':0,'finish_reason':'%s','message':%s}", finish, message), usage);
        }
        List<String> events = new ArrayList<>();
        for (String word : words(reply)) {
            events.add(json(envelope, json("{'index':0,'delta':{'role':'assistant','content':%s}}", quote(word)), ""));
        }
        events.add(json(envelope, json("{'index':0,'delta':{'role':'assistant'%s}}", toolCalls), ""));
        events.add(json(envelope, json("{'index':0,'finish_reason':'%s','delta':{}}", finish), ""));
        events.add(json(envelope, "", usage));
        events.add("[DONE]");
        return events.stream().map(event -> "data: " + event + "\n\n").collect(Collectors.joining());
    }

    private String asAnthropic(Reply reply, boolean streams) {
        List<String> blocks = new ArrayList<>();
        StringBuilder events = new StringBuilder();
        if (!reply.text().isEmpty()) {
            blocks.add(json("{'type':'text','text':%s}", quote(reply.text())));
            events.append(block(
                    json("{'type':'text','text':''}"),
                    words(reply).stream()
                            .map(word -> json("{'type':'text_delta','text':%s}", quote(word)))
                            .toList()));
        }
        if (!reply.namesAndArguments().isEmpty()) {
            blocks.add(json("{'type':'thinking','thinking':'Hm','signature':'signed'}"));
            events.append(block(
                    json("{'type':'thinking','thinking':'','signature':''}"),
                    List.of(
                            json("{'type':'thinking_delta','thinking':'Hm'}"),
                            json("{'type':'signature_delta','signature':'signed'}"))));
        }
        for (int i = 0; i < reply.namesAndArguments().size(); i += 2) {
            String use = "{'type':'tool_use','id':'" + id(i) + "','name':'"
                    + reply.namesAndArguments().get(i) + "','input':%s}";
            blocks.add(json(use, arguments(reply, i)));
            events.append(block(
                    json(use, "{}"),
                    List.of(json("{'type':'input_json_delta','partial_json':%s}", quote(arguments(reply, i))))));
        }
        String stop = reply.cutOff() ? "max_tokens" : reply.namesAndArguments().isEmpty() ? "end_turn" : "tool_use";
        String message = json(
                "{'id':'r','type':'message','role':'assistant','model':'claude','content':%s,'stop_reason':'%s','usage':{'input_tokens':10,'output_tokens':5}}",
                streams ? List.of() : blocks, stop);
        return !streams
                ? message
                : event("message_start", json(",'message':%s", message))
                        + events
                        + event(
                                "message_delta",
                                json(",'delta':{'stop_reason':'%s'},'usage':{'output_tokens':5}", stop))
                        + event("message_stop", "");
    }

    private static String block(String start, List<String> deltas) {
        return event("content_block_start", json(",'index':0,'content_block':%s", start))
                + deltas.stream()
                        .map(delta -> event("content_block_delta", json(",'index':0,'delta':%s", delta)))
                        .collect(Collectors.joining())
                + event("content_block_stop", json(",'index':0"));
    }

    private static String event(String type, String fields) {
        return json("event: %s\ndata: {'type':'%s'%s}\n\n", type, type, fields);
    }

    private String id(int position) {
        return "call_" + requests.size() + "_" + position;
    }

    private static String arguments(Reply reply, int position) {
        return reply.namesAndArguments().get(position + 1).replace('\'', '"');
    }

    private static List<String> words(Reply reply) {
        return List.of(reply.text().split("(?<= )"));
    }

    private static String json(String template, Object... values) {
        return template.replace('\'', '"').formatted(values);
    }

    private static String quote(String text) {
        return JSON.getNodeFactory().textNode(text).toString();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
