package dev.belay.langchain4j.internal;

import dev.langchain4j.agentic.Agent;
import dev.langchain4j.agentic.agent.AgentBuilder;
import dev.langchain4j.agentic.agent.AgentInvocationHandler;
import dev.langchain4j.agentic.internal.AgentUtil;
import dev.langchain4j.agentic.planner.AgentArgument;
import dev.langchain4j.agentic.scope.AgenticScope;
import dev.langchain4j.invocation.LangChain4jManaged;
import dev.langchain4j.observability.api.listener.AiServiceResponseReceivedListener;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.IllegalConfigurationException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets a guarded service pass for one of {@code langchain4j-agentic}'s own agents, whose handler answers all else. */
public final class SubAgent extends AgentInvocationHandler {
    private final InvocationHandler service;
    private final Method method;

    private SubAgent(Object service, AiServiceContext context, Method method) {
        super(context, service, AgentBuilder.withoutDeclarativeConfiguration(context.aiServiceClass), false);
        this.service = Proxy.getInvocationHandler(service);
        this.method = method;
    }

    /** The service as it is, unless exactly one of its methods is an {@code @Agent}. */
    public static Object ifDeclared(Object service, AiServiceContext context) {
        Class<?> type = context.aiServiceClass;
        List<Method> declared = Stream.of(type.getMethods())
                .filter(method -> method.isAnnotationPresent(Agent.class))
                .toList();
        if (declared.size() != 1) {
            return service;
        }
        if (declared.get(0).getAnnotation(Agent.class).summarizedContext().length > 0) {
            throw new IllegalConfigurationException("Belay does not support summarizedContext, which " + type.getName()
                    + " declares. Pass it the other agents' outputs as arguments.");
        }
        SubAgent handler = new SubAgent(service, context, declared.get(0));
        Object agent =
                Proxy.newProxyInstance(type.getClassLoader(), AgentBuilder.interfacesToImplement(type), handler::route);
        // From these the scope writes the conversation that a supervisor reads.
        AiServiceResponseReceivedListener responses = event -> {
            if (handler.parent() != null
                    && event.invocationContext().managedParameters().containsKey(AgenticScope.class)) {
                ((AiServiceResponseReceivedListener) agent).onEvent(event);
            }
        };
        context.eventListenerRegistrar.register(responses);
        return agent;
    }

    private @Nullable Object route(Object proxy, Method invoked, Object @Nullable [] arguments) throws Throwable {
        if (!invoked.getDeclaringClass().isAssignableFrom(type())) {
            return invoke(proxy, invoked, arguments);
        }
        if (invoked.equals(method)
                && parent() != null
                && LangChain4jManaged.current(AgenticScope.class) != null
                && SystemRun.current() == null) {
            throw new IllegalConfigurationException(
                    "The guarded agent " + name() + " is in a system that Belay does not"
                            + " know of, so its notices would never reach the user. Pass the outermost system to"
                            + " BelayAiServices.builder(..., belay).wrap(system), and call what that returns.");
        }
        return service.invoke(proxy, invoked, arguments);
    }

    /** The builder works these out only when it builds a service of its own. */
    @Override
    public List<AgentArgument> arguments() {
        return AgentUtil.argumentsFromMethod(method);
    }
}
