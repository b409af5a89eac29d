package dev.belay.langchain4j;

import dev.belay.Caller;
import dev.belay.langchain4j.internal.Toolbox;
import dev.belay.spi.agent.Agent;
import dev.langchain4j.model.chat.request.ChatRequest;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the builder was told, for one service. Null stands for the default. */
record ServiceSettings(
        Agent agent,
        Toolbox tools,
        @Nullable Function<Object, Caller> callers,
        @Nullable NotePlacement placement,
        @Nullable String modelDependency,
        BiFunction<ChatRequest, Object, ChatRequest> requestTransformer) {}
