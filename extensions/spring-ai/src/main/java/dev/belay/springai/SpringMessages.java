package dev.belay.springai;

import dev.belay.spi.agent.CallResult;
import dev.belay.spi.agent.Message;
import dev.belay.spi.agent.Message.Call;
import dev.belay.spi.agent.Message.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AbstractMessage;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.MediaContent;

/** Translates Spring AI's messages. Spring AI puts a reply's results in one message, and Belay has one for each. */
enum SpringMessages implements Message.Format<AbstractMessage> {
    FORMAT;

    @Override
    public Message read(AbstractMessage message) {
        if (message instanceof ToolResponseMessage results) {
            ToolResponse result = results.getResponses().get(0);
            List<Call> call = List.of(new Call(result.id(), orEmpty(result.name()), ""));
            return new Message(
                    Role.TOOL, List.of(orEmpty(result.responseData())), call, null, 0, false, message.getMetadata());
        }
        return new Message(
                Role.valueOf(message.getMessageType().name()),
                orEmpty(message.getText()).isEmpty() ? List.of() : List.of(orEmpty(message.getText())),
                message instanceof AssistantMessage reply ? callsOf(reply) : List.of(),
                null,
                message instanceof MediaContent content ? content.getMedia().size() : 0,
                false,
                message.getMetadata());
    }

    static List<Call> callsOf(AssistantMessage reply) {
        return reply.getToolCalls().stream()
                .map(call -> new Call(call.id(), orEmpty(call.name()), orEmpty(call.arguments())))
                .toList();
    }

    @Override
    public AbstractMessage write(Message message, @Nullable AbstractMessage original) {
        String text = String.join("\n\n", message.texts());
        AbstractMessage written = switch (message.role()) {
            case SYSTEM -> new SystemMessage(text);
            case USER ->
                (original instanceof UserMessage user ? user.mutate() : UserMessage.builder())
                        .text(text)
                        .build();
            case ASSISTANT ->
                (original instanceof AssistantMessage reply ? reply.mutate() : AssistantMessage.builder())
                        .content(text)
                        .toolCalls(message.calls().stream()
                                .map(call ->
                                        new ToolCall(orEmpty(call.id()), "function", call.name(), call.arguments()))
                                .toList())
                        .build();
            case TOOL -> result(message.calls().get(0), text, Map.of());
        };
        // Not through the builders: Anthropic's drops the metadata.
        written.getMetadata().putAll(message.attributes());
        return written;
    }

    static ToolResponseMessage result(CallResult result) {
        return result(result.call(), result.text(), result.attributes());
    }

    private static ToolResponseMessage result(Call call, String text, Map<String, Object> metadata) {
        return results(List.of(new ToolResponse(orEmpty(call.id()), call.name(), text)), metadata);
    }

    private static ToolResponseMessage results(List<ToolResponse> responses, Map<String, Object> metadata) {
        return ToolResponseMessage.builder()
                .responses(responses)
                .metadata(metadata)
                .build();
    }

    /** A prompt's messages, with one for each result. */
    static List<AbstractMessage> split(Prompt prompt) {
        return prompt.getInstructions().stream()
                .<AbstractMessage>flatMap(message -> message instanceof ToolResponseMessage results
                        ? results.getResponses().stream().map(each -> results(List.of(each), results.getMetadata()))
                        : Stream.of((AbstractMessage) message))
                .toList();
    }

    /** The same messages with each reply's results together again, as Gemini and Bedrock require. */
    static List<AbstractMessage> join(List<AbstractMessage> messages) {
        List<AbstractMessage> joined = new ArrayList<>();
        for (AbstractMessage message : messages) {
            int last = joined.size() - 1;
            if (message instanceof ToolResponseMessage next
                    && last >= 0
                    && joined.get(last) instanceof ToolResponseMessage earlier) {
                List<ToolResponse> all = new ArrayList<>(earlier.getResponses());
                all.addAll(next.getResponses());
                joined.set(last, results(all, Map.of()));
            } else {
                joined.add(message);
            }
        }
        return joined;
    }

    /** Models leave out ids, names and arguments, whatever Spring AI's signatures say. */
    static String orEmpty(@Nullable String text) {
        return Objects.requireNonNullElse(text, "");
    }
}
