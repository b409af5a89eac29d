package dev.belay.langchain4j;

import dev.belay.Belay;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.TaskReport;
import dev.langchain4j.model.chat.request.ChatRequest;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the builder was told, for one service. Null stands for the default. */
record Settings(
        Belay belay,
        Toolbox tools,
        @Nullable Budget budget,
        @Nullable Function<Object, Caller> callers,
        @Nullable NotePlacement placement,
        @Nullable String modelDependency,
        @Nullable String promptVersion,
        List<AnswerChecks.Check> checks,
        @Nullable Function<TaskReport, String> notice,
        List<Consumer<TaskReport>> reportListeners,
        BiFunction<ChatRequest, Object, ChatRequest> requestTransformer) {}
