package dev.belay.langchain4j.internal;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.IllegalConfigurationException;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.DefaultToolExecutor;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolService;
import dev.langchain4j.service.tool.ToolServiceContext;
import dev.langchain4j.spi.ServiceHelper;
import dev.langchain4j.spi.services.AiServiceContextFactory;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * LangChain4j finds this as a service, and asks it for the context of every AI service and agent. Those that Belay does not
 * build then refuse a tool that declares an effect, since its author counts on guarantees that they would not give.
 */
public final class PlainServices implements AiServiceContextFactory {
    private static final Set<ToolExecutor> ALLOWED = Collections.newSetFromMap(Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<ToolExecutor, Boolean>build()
            .asMap());

    /** For the service loader. */
    public PlainServices() {}

    /** Lets this tool run unguarded. */
    public static AiServiceTool allow(AiServiceTool tool) {
        ALLOWED.add(tool.toolExecutor());
        return tool;
    }

    @Override
    public AiServiceContext create(Class<?> service) {
        // LangChain4j uses only one factory, and a framework that brings its own depends on it.
        for (AiServiceContextFactory other : ServiceHelper.loadFactories(AiServiceContextFactory.class)) {
            if (!(other instanceof PlainServices)) {
                return checked(other.create(service));
            }
        }
        return checked(new AiServiceContext(service) {});
    }

    private static AiServiceContext checked(AiServiceContext context) {
        if (context.toolService.getClass() == ToolService.class) {
            context.toolService = new CheckedTools(context.aiServiceClass);
        }
        return context;
    }

    private static final class CheckedTools extends ToolService {
        private final Class<?> service;

        CheckedTools(Class<?> service) {
            this.service = service;
        }

        @Override
        public void tools(Collection<Object> objects) {
            super.tools(objects);
            check(toolExecutors());
        }

        @Override
        public void tools(Map<ToolSpecification, ToolExecutor> tools) {
            super.tools(tools);
            check(toolExecutors());
        }

        @Override
        public void tools(List<AiServiceTool> tools) {
            super.tools(tools);
            check(toolExecutors());
        }

        /** A provider's tools are known only now, as an invocation starts. */
        @Override
        public ToolServiceContext createContext(
                InvocationContext invocation, UserMessage message, List<ChatMessage> messages) {
            ToolServiceContext tools = super.createContext(invocation, message, messages);
            if (!toolProviders().isEmpty()) {
                check(tools.toolExecutors());
            }
            return tools;
        }

        private void check(Map<String, ToolExecutor> executors) {
            executors.forEach((name, executor) -> {
                if (executor instanceof DefaultToolExecutor direct
                        && declaresEffect(direct.originalMethod())
                        && !ALLOWED.contains(executor)) {
                    throw new IllegalConfigurationException("The tool " + name + " is declared for Belay, but "
                            + service.getName() + " would run it unguarded, with no ledger and no approval. Build that"
                            + " service or agent with BelayAiServices.builder(" + service.getSimpleName()
                            + ".class, belay). To run it unguarded on purpose, pass ToolSets.unguarded(...).");
                }
            });
        }

        private static boolean declaresEffect(Method method) {
            return Stream.of(SideEffect.class, Idempotent.class, ReadOnly.class).anyMatch(method::isAnnotationPresent);
        }
    }
}
