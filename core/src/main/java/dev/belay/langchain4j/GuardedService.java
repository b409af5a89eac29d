package dev.belay.langchain4j;

import dev.belay.langchain4j.internal.AdaptedType;
import dev.belay.langchain4j.internal.Classes;
import dev.belay.langchain4j.internal.SubAgent;
import dev.belay.langchain4j.internal.SystemRun;
import dev.belay.langchain4j.internal.UserText;
import dev.belay.spi.agent.Ending;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.IllegalConfigurationException;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.memory.ChatMemoryAccess;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The proxy that the application calls. It opens a turn around each invocation of LangChain4j's own proxy. */
final class GuardedService implements InvocationHandler {
    private static final Logger LOG = LoggerFactory.getLogger(GuardedService.class);
    private static final String KOTLIN_CONTINUATION = "kotlin.coroutines.Continuation";

    private final ServiceSettings settings;
    private final InvocationHandler service;
    private final Map<Method, Route> routes = new HashMap<>();
    private final AtomicBoolean warned = new AtomicBoolean();

    /** How one method is invoked. */
    private record Route(
            ServiceMethod method, Callers callers, UserText userText, InvocationHandler service, AdaptedType type) {}

    private GuardedService(AiServiceContext context, ServiceSettings settings) {
        this.settings = settings;
        this.service = handler(context);
        for (Method method : context.aiServiceClass.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers()) && method.getDeclaringClass() != ChatMemoryAccess.class) {
                routes.put(method, route(method, context));
            }
        }
        settings.agent()
                .unusedCheck(routes.values().stream().map(Route::method).toList())
                .ifPresent(type -> {
                    throw new IllegalConfigurationException("No method of " + context.aiServiceClass.getName()
                            + " answers with a " + type.getName()
                            + ", so that check would never run. Text and streams are checked as String.");
                });
    }

    private static InvocationHandler handler(AiServiceContext context) {
        return Proxy.getInvocationHandler(AiServices.builder(context).build());
    }

    private Route route(Method method, AiServiceContext context) {
        if (Stream.of(method.getParameterTypes())
                .anyMatch(type -> type.getName().equals(KOTLIN_CONTINUATION))) {
            throw new IllegalConfigurationException("Kotlin's suspend functions are not supported, and "
                    + method.getName() + " is one. Have it return a CompletableFuture, and await that.");
        }
        AdaptedType type = AdaptedType.of(method.getGenericReturnType());
        boolean adaptsStream = type.plain() == TokenStream.class && method.getReturnType() != TokenStream.class;
        return new Route(
                ServiceMethod.of(method, type.plain(), context),
                new Callers(method, context, settings.callers()),
                new UserText(method),
                adaptsStream ? handler(AdaptedType.returningTokenStreams(context)) : service,
                type);
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The context does not keep its service's type.
    static <T> T create(AiServiceContext context, ServiceSettings settings) {
        if (context.chatModel != null) {
            context.chatModel = new GuardedChatModel(context.chatModel);
        }
        if (context.streamingChatModel != null) {
            context.streamingChatModel = new GuardedStreamingModel(context.streamingChatModel);
        }
        context.eventListenerRegistrar.register(ServiceCall.requestListener());
        Class<?> type = context.aiServiceClass;
        Object service = Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, new GuardedService(context, settings));
        return (T) (Classes.HAS_AGENTIC ? SubAgent.ifDeclared(service, context) : service);
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method invoked, Object @Nullable [] arguments) throws Throwable {
        Route route = routes.get(invoked);
        if (route == null) {
            // With this proxy, so that a default method's own calls are guarded too.
            return service.invoke(proxy, invoked, arguments);
        }
        ServiceMethod method = route.method();
        Object[] given = arguments == null ? new Object[0] : arguments;
        SystemRun system = Classes.HAS_AGENTIC ? SystemRun.current() : null;
        ServiceCall call =
                new ServiceCall(settings, method, route.callers().find(given, system == null ? null : system.caller()));
        if (system != null) {
            call.turn().follow(system.turn());
        } else if (settings.agent().readsConfirmations() && !UserText.comesFromAnAgent()) {
            warnIfAnswersAreLost(route, invoked);
            call.turn().userWrote(route.userText().in(given));
        }
        Object returned;
        try {
            returned = call.enter(route.service(), proxy, invoked, arguments);
        } catch (Throwable error) {
            return deliver(call, method, null, error);
        }
        if (method.style() == ServiceMethod.Style.BLOCKING) {
            return deliver(call, method, returned, null);
        }
        Object plain = route.type().unwrap().apply(Objects.requireNonNull(returned));
        Object guarded = switch (method.style()) {
            case TOKEN_STREAM -> new GuardedTokenStream(call, (TokenStream) plain);
            case PUBLISHER -> new GuardedPublisher(call, (Flow.Publisher<?>) plain, invoked.getGenericReturnType());
            default -> guard(call, method, (CompletableFuture<?>) plain);
        };
        return route.type().adapt().apply(guarded);
    }

    /** Not an error, since the application may still confirm by button, with the caller of the turn's report. */
    private void warnIfAnswersAreLost(Route route, Method method) {
        if (route.callers().isAlwaysNew() && !warned.getAndSet(true)) {
            LOG.warn(
                    "A user's yes cannot confirm anything through {}.{}, because each message starts a new conversation."
                            + " Give the assistant a chat memory, or the method a @MemoryId Caller parameter.",
                    method.getDeclaringClass().getSimpleName(),
                    method.getName());
        }
    }

    private static @Nullable Object deliver(
            ServiceCall call, ServiceMethod method, @Nullable Object value, @Nullable Throwable error)
            throws Throwable {
        Ending ending = call.end(value, error);
        if (ending.error() != null) {
            throw TaskFailedException.translate(ending.error());
        }
        return Answers.withNotice(value, method, ending);
    }

    private static CompletableFuture<?> guard(ServiceCall call, ServiceMethod method, CompletableFuture<?> running) {
        CompletableFuture<@Nullable Object> answer = new CompletableFuture<>();
        // Whoever completes it first, by cancel or by orTimeout, has stopped waiting.
        var unusedWatch = answer.whenComplete((value, error) -> {
            call.cancel();
            running.cancel(true);
        });
        var unusedRelay = running.whenComplete((value, error) -> {
            try {
                answer.complete(
                        deliver(call, method, value, error instanceof CompletionException ? error.getCause() : error));
            } catch (Throwable failure) {
                answer.completeExceptionally(failure);
            }
        });
        return answer;
    }
}
