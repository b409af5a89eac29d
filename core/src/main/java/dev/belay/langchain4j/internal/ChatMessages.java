package dev.belay.langchain4j.internal;

import dev.belay.spi.agent.CallResult;
import dev.belay.spi.agent.Message;
import dev.belay.spi.agent.Message.Call;
import dev.belay.spi.agent.Message.Role;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.image.Image;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Translates LangChain4j's messages. */
public enum ChatMessages implements Message.Format<ChatMessage> {
    FORMAT;

    /** LangChain4j 1.19 has no attributes on system messages, and no way to copy one. */
    private static final boolean COPIES_SYSTEM_MESSAGES = Arrays.stream(SystemMessage.class.getMethods())
            .anyMatch(method -> method.getName().equals("toBuilder"));

    @Override
    public Message read(ChatMessage message) {
        if (message instanceof SystemMessage system) {
            return Message.of(Role.SYSTEM, system.text());
        }
        if (message instanceof AiMessage reply) {
            List<Call> calls = new ArrayList<>();
            reply.toolExecutionRequests().forEach(request -> calls.add(call(request)));
            List<String> texts = reply.text() == null ? List.of() : List.of(reply.text());
            return new Message(Role.ASSISTANT, texts, calls, reply.thinking(), 0, false, reply.attributes());
        }
        if (message instanceof ToolExecutionResultMessage result) {
            Call call = new Call(result.id(), Objects.requireNonNullElse(result.toolName(), ""), "");
            return read(
                    Role.TOOL,
                    result.contents(),
                    List.of(call),
                    Boolean.FALSE.equals(result.isError()),
                    result.attributes());
        }
        List<Content> contents = message instanceof UserMessage user ? user.contents() : List.of();
        return read(Role.USER, contents, List.of(), false, Map.of());
    }

    private static Message read(
            Role role, List<Content> contents, List<Call> calls, boolean succeeded, Map<String, Object> attributes) {
        List<String> texts = new ArrayList<>(contents.size());
        for (Content content : contents) {
            if (content instanceof TextContent text) {
                texts.add(text.text());
            }
        }
        return new Message(role, texts, calls, null, contents.size() - texts.size(), succeeded, attributes);
    }

    @Override
    public ChatMessage write(Message message, @Nullable ChatMessage original) {
        String text = message.text();
        return switch (message.role()) {
            case SYSTEM ->
                original instanceof SystemMessage system && COPIES_SYSTEM_MESSAGES
                        ? system.toBuilder().text(text).build()
                        : SystemMessage.from(text);
            case USER ->
                original instanceof UserMessage user
                        ? user.toBuilder()
                                .contents(withTexts(user.contents(), message))
                                .build()
                        : UserMessage.from(text);
            case ASSISTANT ->
                (original instanceof AiMessage reply ? reply.toBuilder() : AiMessage.builder())
                        .text(text)
                        .toolExecutionRequests(message.calls().stream()
                                .map(ChatMessages::request)
                                .toList())
                        .attributes(message.attributes())
                        .build();
            case TOOL -> {
                Call call = message.calls().get(0);
                yield original instanceof ToolExecutionResultMessage result
                        ? result.toBuilder()
                                .toolName(call.name())
                                .contents(withTexts(result.contents(), message))
                                .build()
                        : ToolExecutionResultMessage.from(call.id(), call.name(), text);
            }
        };
    }

    private static List<Content> withTexts(List<Content> contents, Message message) {
        Deque<String> texts = new ArrayDeque<>(message.texts());
        List<Content> changed = new ArrayList<>();
        if (texts.size() + message.attachments() > contents.size()) {
            changed.add(TextContent.from(texts.remove()));
        }
        contents.forEach(
                content -> changed.add(content instanceof TextContent ? TextContent.from(texts.remove()) : content));
        return changed;
    }

    public static Call call(ToolExecutionRequest request) {
        return new Call(
                request.id(),
                Objects.requireNonNullElse(request.name(), ""),
                Objects.requireNonNullElse(request.arguments(), ""));
    }

    private static ToolExecutionRequest request(Call call) {
        return ToolExecutionRequest.builder()
                .id(call.id())
                .name(call.name())
                .arguments(call.arguments())
                .build();
    }

    /** As in LangChain4j, a tool that returns an image or other contents has them shown as they are. */
    public static List<Content> contents(CallResult result) {
        List<Content> own = result.showableValue().map(ChatMessages::contentsOf).orElse(List.of());
        return own.isEmpty()
                ? List.of(TextContent.from(result.text()))
                : own.stream()
                        .map(part ->
                                part instanceof TextContent text ? TextContent.from(result.cut(text.text())) : part)
                        .toList();
    }

    private static List<Content> contentsOf(Object value) {
        if (value instanceof Image image) {
            return List.of(ImageContent.from(image));
        }
        Collection<?> parts = value instanceof Collection<?> many
                ? many
                : value instanceof Content[] array ? Arrays.asList(array) : List.of(value);
        return parts.stream().allMatch(Content.class::isInstance)
                ? parts.stream().map(Content.class::cast).toList()
                : List.of();
    }
}
