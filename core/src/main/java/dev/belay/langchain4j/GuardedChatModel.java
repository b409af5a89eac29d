package dev.belay.langchain4j;

import dev.belay.langchain4j.ChatModelClient.Endpoint;
import dev.belay.langchain4j.internal.OwnRetries;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Sends a blocking or future service's requests through the turn that made them. */
final class GuardedChatModel implements ChatModel {
    private final ChatModel model;
    private final boolean retriesItself;

    GuardedChatModel(ChatModel model) {
        this.model = model;
        this.retriesItself = OwnRetries.areOn(model);
    }

    @Override
    public ChatResponse chat(ChatRequest request) {
        return ServiceCall.ofRequest(request).ask(request, endpoint(model::chat));
    }

    @Override
    public CompletableFuture<ChatResponse> chatAsync(ChatRequest request) {
        ServiceCall call = ServiceCall.ofRequest(request);
        Function<ChatRequest, CompletableFuture<ChatResponse>> send = model::chatAsync;
        return CompletableFuture.supplyAsync(() -> call.ask(request, endpoint(send)), call.turn()::inBackground);
    }

    private Endpoint endpoint(Function<ChatRequest, ?> send) {
        if (!retriesItself) {
            return new Endpoint(provider(), defaultRequestParameters(), send, () -> true);
        }
        OwnRetries own = new OwnRetries(send);
        return new Endpoint(provider(), defaultRequestParameters(), own::send, own::wereNotUsed);
    }

    @Override
    public ChatRequestParameters defaultRequestParameters() {
        return model.defaultRequestParameters();
    }

    @Override
    public ModelProvider provider() {
        return model.provider();
    }

    @Override
    public Set<Capability> supportedCapabilities() {
        return model.supportedCapabilities();
    }
}
