package dev.belay.springai;

import java.util.ArrayList;
import java.util.List;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;

/** Reads and replaces the one message that counts in a response, which may hold several or none. */
final class Responses {
    private Responses() {}

    static ChatClientResponse of(AssistantMessage message, ChatClientRequest request) {
        return new ChatClientResponse(new ChatResponse(List.of(new Generation(message))), request.context());
    }

    /** The first generation that calls tools, or else the one that {@code content()} reads. */
    static Generation generation(ChatClientResponse response) {
        List<Generation> all = generations(response);
        return all.stream()
                .filter(each -> each.getOutput().hasToolCalls())
                .findFirst()
                .orElseGet(() -> all.isEmpty() ? new Generation(new AssistantMessage("")) : all.get(0));
    }

    static AssistantMessage message(ChatClientResponse response) {
        return generation(response).getOutput();
    }

    static String text(ChatClientResponse response) {
        return SpringMessages.orEmpty(message(response).getText());
    }

    /** The response with this message first. Other generations stay unless they call tools. */
    static ChatClientResponse with(AssistantMessage message, ChatClientResponse response) {
        Generation replaced = generation(response);
        ChatGenerationMetadata metadata = replaced.getMetadata();
        List<Generation> all = new ArrayList<>(generations(response));
        all.remove(replaced);
        all.removeIf(each -> each.getOutput().hasToolCalls());
        all.add(0, new Generation(message, metadata));
        ChatResponse before = response.chatResponse();
        return new ChatClientResponse(
                new ChatResponse(all, before == null ? new ChatResponseMetadata() : before.getMetadata()),
                response.context());
    }

    /** The response with this text in place of its message's, and no calls. */
    static ChatClientResponse withText(String text, ChatClientResponse response) {
        return with(
                message(response).mutate().content(text).toolCalls(List.of()).build(), response);
    }

    private static List<Generation> generations(ChatClientResponse response) {
        ChatResponse chat = response.chatResponse();
        return chat == null ? List.of() : chat.getResults();
    }
}
