package dev.belay.langchain4j.internal;

import dev.belay.spi.ExceptionLog;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.IllegalConfigurationException;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.TypeUtils;
import dev.langchain4j.service.guardrail.GuardrailService;
import dev.langchain4j.spi.ServiceHelper;
import dev.langchain4j.spi.services.CompletableFutureAdapter;
import dev.langchain4j.spi.services.PublisherAdapter;
import dev.langchain4j.spi.services.TokenStreamAdapter;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A return type that LangChain4j makes through an adapter, such as Reactor's {@code Flux} or {@code Mono}. Belay gets
 * the plain stream or future out of it, guards that, and then calls the adapter itself.
 *
 * @param unwrap turns what LangChain4j returns into the plain type
 * @param adapt turns the plain type into the declared one
 */
public record AdaptedType(Type plain, Function<Object, ?> unwrap, UnaryOperator<Object> adapt) {
    private static final boolean HAS_ASYNC_API = Arrays.stream(ChatModel.class.getMethods())
            .anyMatch(method -> method.getName().equals("chatAsync"));

    /** A type that no adapter takes stays as it is. */
    public static AdaptedType of(Type declared) {
        AdaptedType async = HAS_ASYNC_API ? Async.of(declared) : null;
        if (async != null) {
            return async;
        }
        for (TokenStreamAdapter adapter : ServiceHelper.loadFactories(TokenStreamAdapter.class)) {
            if (adapter.canAdaptTokenStreamTo(declared)) {
                return new AdaptedType(
                        TokenStream.class, UnaryOperator.identity(), stream -> adapter.adapt((TokenStream) stream));
            }
        }
        return new AdaptedType(declared, UnaryOperator.identity(), UnaryOperator.identity());
    }

    /** A stream cannot be got back out of its adapter. This copy of a context has LangChain4j leave it unadapted. */
    public static AiServiceContext returningTokenStreams(AiServiceContext context) {
        AiServiceContext copy = new AiServiceContext(context.aiServiceClass) {
            @Override
            public GuardrailService guardrailService() {
                return context.guardrailService();
            }
        };
        // By reflection, since each release of LangChain4j has more fields.
        for (Field field : AiServiceContext.class.getFields()) {
            try {
                field.setAccessible(true);
                field.set(copy, field.get(context));
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("This release of LangChain4j is not one that Belay supports", e);
            }
        }
        copy.returnType = TokenStream.class;
        return copy;
    }

    /** A class of its own, so that releases without these adapters never load it. */
    private static final class Async {
        static @Nullable AdaptedType of(Type declared) {
            for (CompletableFutureAdapter adapter : ServiceHelper.loadFactories(CompletableFutureAdapter.class)) {
                if (adapter.canAdapt(declared)) {
                    Function<Object, CompletableFuture<?>> unwrap = adapter::toCompletableFuture;
                    return new AdaptedType(
                            new Generic(CompletableFuture.class, declared),
                            unwrap,
                            future -> adapter.fromCompletableFuture(declared, (CompletableFuture<?>) future));
                }
            }
            for (PublisherAdapter adapter : ServiceHelper.loadFactories(PublisherAdapter.class)) {
                if (adapter.canAdapt(declared)) {
                    return new AdaptedType(
                            new Generic(Flow.Publisher.class, declared),
                            toFlow(TypeUtils.getRawClass(declared)),
                            items -> adapter.fromPublisher(declared, (Flow.Publisher<?>) items));
                }
            }
            return null;
        }

        /** Mutiny's types are the JDK's publishers, and Reactor's and RxJava's are those of Reactive Streams. */
        private static UnaryOperator<Object> toFlow(Class<?> declared) {
            if (Flow.Publisher.class.isAssignableFrom(declared)) {
                return UnaryOperator.identity();
            }
            try {
                Class<?> publisher = Class.forName("org.reactivestreams.Publisher", false, declared.getClassLoader());
                Method convert = Class.forName("org.reactivestreams.FlowAdapters", false, declared.getClassLoader())
                        .getMethod("toFlowPublisher", publisher);
                if (publisher.isAssignableFrom(declared)) {
                    return items -> invoke(convert, items);
                }
            } catch (ReflectiveOperationException e) {
                ExceptionLog.log("Reactive Streams is not on the class path", e);
            }
            throw new IllegalConfigurationException("Belay cannot tell when a " + declared.getName()
                    + " ends. Return a Flow.Publisher or a TokenStream instead.");
        }

        private static Object invoke(Method convert, Object items) {
            try {
                return convert.invoke(null, items);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("The publisher could not be converted", e);
            }
        }
    }

    /** A raw type with the type argument of another. */
    private record Generic(Class<?> raw, Type like) implements ParameterizedType {
        @Override
        public Type[] getActualTypeArguments() {
            return new Type[] {TypeUtils.resolveFirstGenericParameterType(like)};
        }

        @Override
        public Type getRawType() {
            return raw;
        }

        @Override
        public @Nullable Type getOwnerType() {
            return raw.getDeclaringClass();
        }
    }
}
