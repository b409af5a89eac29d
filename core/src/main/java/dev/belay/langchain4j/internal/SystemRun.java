package dev.belay.langchain4j.internal;

import dev.belay.Caller;
import dev.belay.spi.agent.Turn;
import dev.langchain4j.agentic.internal.InternalAgent;
import dev.langchain4j.agentic.observability.AgentListener;
import dev.langchain4j.agentic.observability.AgentRequest;
import dev.langchain4j.agentic.scope.AgenticScope;
import dev.langchain4j.invocation.LangChain4jManaged;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** One invocation of an agentic system. It travels in the system's scope, which reaches its agents on any thread. */
public record SystemRun(Caller caller, Turn<?> turn) {
    /** The system makes its scope only once it is invoked, and tells its listener on the same thread. */
    private static final ThreadLocal<SystemRun> STARTING = new ThreadLocal<>();

    /** The run that this thread works for, if any. */
    public static @Nullable SystemRun current() {
        AgenticScope scope = LangChain4jManaged.current(AgenticScope.class);
        return scope == null ? null : scope.executionContextAs(SystemRun.class);
    }

    /** Call this once for a system, before any {@link #invoke}. */
    public static void listenTo(InternalAgent system) {
        system.registerInheritedParentListener(new AgentListener() {
            @Override
            public void beforeAgentInvocation(AgentRequest request) {
                SystemRun run = STARTING.get();
                if (run != null) {
                    STARTING.remove();
                    request.agenticScope().writeExecutionContext(SystemRun.class, run);
                }
            }

            /** A system that is already built takes no other kind. */
            @Override
            public boolean inheritedBySubagents() {
                return true;
            }
        });
    }

    public @Nullable Object invoke(Object system, Method method, Object @Nullable [] arguments) throws Throwable {
        STARTING.set(this);
        try {
            return Proxy.getInvocationHandler(system).invoke(system, method, arguments);
        } finally {
            STARTING.remove();
        }
    }
}
