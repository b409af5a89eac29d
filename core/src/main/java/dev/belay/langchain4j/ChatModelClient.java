package dev.belay.langchain4j;

import dev.belay.langchain4j.internal.ProviderTokens;
import dev.belay.spi.agent.Message;
import dev.belay.spi.agent.ModelClient;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import dev.langchain4j.service.tool.ToolService;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One of LangChain4j's requests, on its way to the model. */
record ChatModelClient(ServiceSettings settings, ChatRequestParameters parameters, Endpoint model)
        implements ModelClient<ChatMessage, ChatResponse> {
    /**
     * A blocking, asynchronous or streaming model.
     *
     * @param send makes one attempt, and returns the response or a future of it
     */
    record Endpoint(
            @Nullable ModelProvider provider,
            ChatRequestParameters defaults,
            Function<ChatRequest, ?> send,
            BooleanSupplier mayRetry) {}

    @Override
    public String dependency() {
        if (settings.modelDependency() != null) {
            return settings.modelDependency();
        }
        String provider = Objects.requireNonNullElse(model.provider(), ModelProvider.OTHER)
                .name()
                .toLowerCase(Locale.ROOT);
        String name = parameters.modelName() != null
                ? parameters.modelName()
                : model.defaults().modelName();
        return name == null ? provider : provider + "/" + name;
    }

    @Override
    public NotePosition notePosition() {
        return switch (Objects.requireNonNullElse(settings.placement(), NotePlacement.defaultFor(model.provider()))) {
            case SYSTEM_MESSAGE -> NotePosition.SYSTEM_MESSAGE;
            case USER_MESSAGE -> NotePosition.USER_MESSAGE;
            case FIRST_SYSTEM_MESSAGE -> NotePosition.FIRST_SYSTEM_MESSAGE;
            case TOOL_RESULT -> NotePosition.TOOL_RESULT;
        };
    }

    @Override
    public Object send(List<ChatMessage> messages, int replyLimit) {
        ChatRequestParameters sent =
                replyLimit == 0 ? parameters : ProviderTokens.withReplyLimit(replyLimit, parameters, model.defaults());
        return model.send()
                .apply(ChatRequest.builder().messages(messages).parameters(sent).build());
    }

    @Override
    public ChatMessage reply(ChatResponse response) {
        return response.aiMessage();
    }

    @Override
    public Usage usage(ChatResponse response) {
        return ProviderTokens.usage(Objects.requireNonNullElseGet(response.tokenUsage(), TokenUsage::new));
    }

    @Override
    public Finish finish(ChatResponse response) {
        if (response.finishReason() == FinishReason.LENGTH) {
            return Finish.TOKEN_LIMIT;
        }
        return response.finishReason() == FinishReason.CONTENT_FILTER ? Finish.FILTERED : Finish.COMPLETE;
    }

    @Override
    public boolean mayRetry() {
        return model.mayRetry().getAsBoolean();
    }

    @Override
    public int replyLimit() {
        Integer limit = ProviderTokens.replyLimit(parameters);
        return limit != null ? limit : Objects.requireNonNullElse(ProviderTokens.replyLimit(model.defaults()), 0);
    }

    /** Azure's module can send only the parameter that its reasoning models refuse. */
    @Override
    @SuppressWarnings("deprecation") // Azure's module still names itself so.
    public boolean canLimitReply() {
        return model.provider() != ModelProvider.AZURE_OPEN_AI;
    }

    @Override
    public long toolTokens() {
        return settings.tools().tokens(parameters.toolSpecifications());
    }

    @Override
    public boolean mayEndTurn(List<Message.Call> calls) {
        return ToolService.shouldReturnImmediately(
                false,
                calls.stream()
                        .map(call -> settings.tools().returnBehavior(call.name()))
                        .toList());
    }
}
