package dev.belay.langchain4j;

import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.langchain4j.internal.ChatMessages;
import dev.belay.langchain4j.internal.SystemRun;
import dev.belay.langchain4j.internal.UserText;
import dev.belay.spi.agent.Agent;
import dev.belay.spi.agent.AnswerType;
import dev.belay.spi.agent.Delivery.Channel;
import dev.belay.spi.agent.Ending;
import dev.belay.spi.agent.Turn;
import dev.langchain4j.agentic.UntypedAgent;
import dev.langchain4j.agentic.internal.AgentUtil;
import dev.langchain4j.agentic.internal.InternalAgent;
import dev.langchain4j.agentic.observability.MonitoredAgent;
import dev.langchain4j.agentic.planner.AgentInstance;
import dev.langchain4j.agentic.scope.AgenticScopeAccess;
import dev.langchain4j.agentic.scope.AgenticSystemSuspendedException;
import dev.langchain4j.agentic.scope.ResultWithAgenticScope;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.IllegalConfigurationException;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.memory.ChatMemoryAccess;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The proxy of an agentic system. It opens a turn around each invocation, and the guarded agents' turns are its steps. */
final class GuardedSystem implements InvocationHandler {
    /** A system's interface may extend these, whose methods run no agent. */
    private static final Set<Class<?>> ACCESSORS =
            Set.of(AgenticScopeAccess.class, ChatMemoryAccess.class, MonitoredAgent.class, AgentInstance.class);

    private final Object system;
    private final Agent agent;
    private final Map<Method, Callers> callers = new HashMap<>();

    private GuardedSystem(
            Object system, AiServiceContext context, Agent agent, @Nullable Function<Object, Caller> supplied) {
        this.system = system;
        this.agent = agent;
        for (Method method : context.aiServiceClass.getMethods()) {
            if (TokenStream.class.isAssignableFrom(method.getReturnType())) {
                throw new IllegalConfigurationException(streams(method));
            }
            if (!Modifier.isStatic(method.getModifiers()) && !ACCESSORS.contains(method.getDeclaringClass())) {
                callers.put(method, new Callers(method, context, supplied));
            }
        }
    }

    @SuppressWarnings("unchecked") // The proxy has all of the system's interfaces.
    static <T> T create(T system, AiServiceContext context, Agent agent, @Nullable Function<Object, Caller> callers) {
        if (!(system instanceof InternalAgent root)
                || !Proxy.isProxyClass(system.getClass())
                || root.plannerType() == null) {
            throw new IllegalConfigurationException("wrap takes a system that AgenticServices built, such as a sequence"
                    + " or a supervisor. Make a single agent with build().");
        }
        if (agent.unusedCheck(List.of()).isPresent()) {
            throw new IllegalConfigurationException(
                    "A system's answer cannot be sent back for repair. Give the check to the agent that writes it.");
        }
        GuardedSystem handler = new GuardedSystem(system, context, agent, callers);
        SystemRun.listenTo(root);
        Class<?> type = system.getClass();
        return (T) Proxy.newProxyInstance(type.getClassLoader(), type.getInterfaces(), handler);
    }

    private static String streams(Method method) {
        return "Belay cannot add its notice to the stream of an agentic system. Have " + method.getName()
                + " return text.";
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        Callers found = callers.get(method);
        if (found == null) {
            return Proxy.getInvocationHandler(system).invoke(proxy, method, arguments);
        }
        Object[] given = arguments == null ? new Object[0] : arguments;
        SystemRun outer = SystemRun.current();
        if (outer != null) {
            return new SystemRun(found.find(given, outer.caller()).caller(), outer.turn())
                    .invoke(system, method, arguments);
        }
        Caller caller = found.find(given, null).caller();
        SystemAnswer type = new SystemAnswer(method);
        Turn<?> turn = agent.begin(caller, ChatMessages.FORMAT, type);
        turn.delivery().reads(Channel.WHOLE_ANSWER);
        if (agent.readsConfirmations() && !UserText.comesFromAnAgent()) {
            turn.userWrote(new UserText(method).in(given));
        }
        Object answer;
        try {
            turn.lead();
            answer = new SystemRun(caller, turn).invoke(system, method, arguments);
            type.learn(answer);
        } catch (AgenticSystemSuspendedException waitsForAPerson) {
            turn.cancel();
            throw waitsForAPerson;
        } catch (Throwable error) {
            return deliver(turn.fail(error, FailureClass.UNCLASSIFIED), null);
        }
        if (answer instanceof ResultWithAgenticScope<?> result && result.suspended()) {
            turn.cancel();
            return answer;
        }
        if (answer != null) {
            turn.delivery().immediateResult(answer);
        }
        return deliver(turn.end(answer), answer);
    }

    private static @Nullable Object deliver(Ending ending, @Nullable Object answer) throws Throwable {
        if (ending.error() != null) {
            throw TaskFailedException.translate(ending.error());
        }
        if (!ending.changesText()) {
            return answer;
        }
        return answer instanceof ResultWithAgenticScope<?> result
                ? new ResultWithAgenticScope<>(result.agenticScope(), ending.text((String) result.result()))
                : ending.text((String) answer);
    }

    /** An untyped system shows only by its answer whether that is text. */
    private static final class SystemAnswer implements AnswerType {
        private final Method method;
        private volatile Kind kind = Kind.OPAQUE;

        SystemAnswer(Method method) {
            this.method = method;
        }

        void learn(@Nullable Object answer) {
            Object content = content(answer);
            if (content instanceof TokenStream) {
                throw new IllegalConfigurationException(streams(method));
            }
            boolean untyped = method.getDeclaringClass() == UntypedAgent.class;
            if (content instanceof String
                    || (content == null
                            && !untyped
                            && AgentUtil.rawType(method.getGenericReturnType()) == String.class)) {
                kind = Kind.TEXT;
            } else if (method.getReturnType() == void.class) {
                kind = Kind.NONE;
            }
        }

        @Override
        public String name() {
            return method.getDeclaringClass().getSimpleName() + "." + method.getName();
        }

        @Override
        public Kind kind() {
            return kind;
        }

        @Override
        public @Nullable Object content(@Nullable Object answer) {
            return answer instanceof ResultWithAgenticScope<?> result ? result.result() : answer;
        }
    }
}
