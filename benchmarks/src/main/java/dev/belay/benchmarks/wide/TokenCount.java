package dev.belay.benchmarks.wide;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.Belay;
import dev.belay.ToolFailure;
import dev.belay.benchmarks.recording.Conversation;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.langchain4j.ToolSets;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolSet;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.TokenCountEstimator;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.openai.OpenAiTokenCountEstimator;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.tool.ToolExecutor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Replays the recorded airline conversations with and without Belay, and counts what differs in the requests. */
final class TokenCount {
    private static final Path RECORDING = Path.of("../shared/data/airline/conversations.jsonl");
    private static final TokenCountEstimator TOKENIZER = new OpenAiTokenCountEstimator("gpt-4o");

    private final Map<ToolSpecification, ToolExecutor> tools = new HashMap<>();
    private final AtomicReference<Conversation.Call> current = new AtomicReference<>();

    interface Agent {
        String chat(String message);
    }

    private TokenCount(List<Conversation> conversations) {
        conversations.stream()
                .flatMap(conversation -> conversation.calls().stream())
                .map(call -> ToolSpecification.builder().name(call.name()).build())
                .forEach(tool -> tools.put(tool, (call, memoryId) -> recorded().result()));
    }

    static void run(Path scratch) throws IOException {
        List<Conversation> conversations = Conversation.read(RECORDING);
        TokenCount count = new TokenCount(conversations);
        Map<String, IntSummaryStatistics> added = new TreeMap<>();
        try (Belay belay =
                Database.sqlite(scratch).belay().tools(count.guardedTools()).build()) {
            for (Conversation conversation : conversations) {
                List<ChatRequest> plain = count.replay(
                        conversation, AiServices.builder(Agent.class).tools(count.tools));
                List<ChatRequest> guarded = count.replay(conversation, BelayAiServices.builder(Agent.class, belay));
                compare(
                        conversation,
                        plain,
                        guarded,
                        (what, tokens) -> added.computeIfAbsent(what, key -> new IntSummaryStatistics())
                                .accept(tokens));
            }
        }
        System.out.println("\n| Added by Belay | Seen | Mean | Most |\n|---|--:|--:|--:|");
        added.forEach((what, tokens) -> System.out.printf(
                Locale.ROOT,
                "| %s | %,d | %.0f | %d |%n",
                what,
                tokens.getCount(),
                tokens.getAverage(),
                tokens.getMax()));
    }

    /** A call costs what the gap between the two requests grows by when its result is sent. */
    private static void compare(
            Conversation conversation, List<ChatRequest> plain, List<ChatRequest> guarded, ObjIntConsumer<String> added)
            throws IOException {
        Wide.expect(plain.size(), guarded.size());
        int[] gaps = IntStream.range(0, plain.size())
                .map(i -> TOKENIZER.estimateTokenCountInMessages(guarded.get(i).messages())
                        - TOKENIZER.estimateTokenCountInMessages(plain.get(i).messages()))
                .toArray();
        added.accept("Each request: the contract", gaps[0]);
        added.accept("Each request: the control tools", toolTokens(guarded.get(0)) - toolTokens(plain.get(0)));
        guarded.get(guarded.size() - 1).messages().stream()
                .filter(Puppet::isNote)
                .forEach(note -> added.accept(
                        "The text of a note", TOKENIZER.estimateTokenCountInText(((UserMessage) note).singleText())));
        int request = 0;
        for (List<Conversation.Call> turn : conversation.turns()) {
            int before = gaps[Math.max(0, request - 1)];
            for (Conversation.Call call : turn) {
                added.accept(kindOf(call), gaps[request + 1] - gaps[request]);
                request++;
            }
            added.accept("The notes of a whole turn", gaps[request++] - before);
        }
    }

    private static String kindOf(Conversation.Call call) {
        if (call.wasRefused()) {
            return "A refused call";
        }
        if (!isRead(call.name())) {
            return "A write";
        }
        return call.result().isBlank() ? "A read that returns nothing" : "A plain read";
    }

    private static int toolTokens(ChatRequest request) throws IOException {
        int tokens = 0;
        for (ToolSpecification tool : request.toolSpecifications()) {
            ObjectNode json = ((ObjectNode) new ObjectMapper().readTree(tool.toJson())).without("metadata");
            tokens += TOKENIZER.estimateTokenCountInText("{\"type\":\"function\",\"function\":" + json + "}");
        }
        return tokens;
    }

    private List<ChatRequest> replay(Conversation conversation, AiServices<Agent> builder) {
        ScriptedModel model = new ScriptedModel();
        Agent agent = builder.chatModel(model)
                .systemMessage("You are an airline's agent.")
                .chatMemory(MessageWindowChatMemory.builder()
                        .id(conversation.run())
                        .maxMessages(1000)
                        .build())
                .build();
        for (List<Conversation.Call> turn : conversation.turns()) {
            for (Conversation.Call call : turn) {
                model.replies(request -> {
                    current.set(call);
                    return AiMessage.from(ScriptedModel.call(call.id(), call.name(), call.arguments()));
                });
            }
            model.says("Anything else?");
            Wide.expect(true, agent.chat("Go on.").startsWith("Anything else?"));
        }
        return model.requests();
    }

    private List<ToolSet> guardedTools() {
        ToolExecutor airline = (call, memoryId) -> {
            if (recorded().wasRefused()) {
                throw ToolFailure.rejected(recorded().result());
            }
            return recorded().result();
        };
        return tools.keySet().stream()
                .map(tool -> ToolSets.of(
                        tool, airline, isRead(tool.name()) ? ToolEffect.readOnly() : ToolEffect.sideEffect()))
                .toList();
    }

    private static boolean isRead(String tool) {
        return !Conversation.changes(tool) && !tool.equals(Conversation.ESCALATION);
    }

    private Conversation.Call recorded() {
        return Objects.requireNonNull(current.get());
    }
}
