package dev.belay.langchain4j;

import dev.belay.Caller;
import dev.belay.langchain4j.internal.ChatMessages;
import dev.belay.spi.agent.Agent;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.IllegalConfigurationException;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.ParameterNameResolver;
import dev.langchain4j.service.memory.ChatMemoryService;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds on whose behalf an invocation of one method runs. Immutable. */
final class Callers {
    static final String PARAMETER = "belay.caller";

    /** The attribute, of replies and results, that stores the random id of a conversation that has no name. */
    private static final String CONVERSATION = "belay.conversation";

    private final AiServiceContext context;
    private final @Nullable Function<Object, Caller> supplied;
    private final int callerAt;
    private final int parametersAt;
    private final int memoryIdAt;

    /**
     * A caller.
     *
     * @param idIsInMessages whether its id is kept nowhere but in the memory's messages
     * @param foundIn the memory that such an id was read from; null if the conversation is new
     */
    record Found(
            Caller caller, boolean idIsInMessages, @Nullable ChatMemory foundIn) {
        Found(Caller caller) {
            this(caller, false, null);
        }

        Map<String, Object> addId(Map<String, Object> attributes) {
            if (!idIsInMessages) {
                return attributes;
            }
            Map<String, Object> more = new HashMap<>(attributes);
            more.put(CONVERSATION, caller.conversationId());
            return more;
        }

        AiMessage addId(AiMessage reply) {
            return idIsInMessages
                    ? reply.toBuilder().attributes(addId(reply.attributes())).build()
                    : reply;
        }

        /**
         * If the memory's window has just evicted the last message that had the id, this stores the id on the user's
         * latest message. Otherwise the next turn would start a new conversation.
         */
        void keepId() {
            if (foundIn == null) {
                return;
            }
            List<ChatMessage> messages = new ArrayList<>(foundIn.messages());
            int last = messages.size() - 1;
            if (last >= 0 && messages.get(last) instanceof UserMessage question && idIn(messages) == null) {
                messages.set(
                        last,
                        question.toBuilder()
                                .attributes(addId(question.attributes()))
                                .build());
                foundIn.set(messages);
            }
        }
    }

    Callers(Method method, AiServiceContext context, @Nullable Function<Object, Caller> supplied) {
        this.context = context;
        this.supplied = supplied;
        List<Parameter> parameters = List.of(method.getParameters());
        callerAt = indexOf(parameters, parameter -> parameter.getType() == Caller.class);
        parametersAt =
                indexOf(parameters, parameter -> InvocationParameters.class.isAssignableFrom(parameter.getType()));
        memoryIdAt = indexOf(parameters, parameter -> parameter.isAnnotationPresent(MemoryId.class));
        if (callerAt >= 0 && callerAt != memoryIdAt && !ParameterNameResolver.hasName(parameters.get(callerAt))) {
            throw new IllegalConfigurationException("LangChain4j needs an annotation on the Caller parameter of "
                    + method.getName() + ". Use @MemoryId to give each caller its own memory, or else @V(\"caller\").");
        }
    }

    private static int indexOf(List<Parameter> parameters, Predicate<Parameter> test) {
        return IntStream.range(0, parameters.size())
                .filter(i -> test.test(parameters.get(i)))
                .findFirst()
                .orElse(-1);
    }

    /** Whether nothing ties one invocation to the next, so that each is a new conversation. */
    boolean isAlwaysNew() {
        return callerAt < 0 && parametersAt < 0 && memoryIdAt < 0 && supplied == null && !context.hasChatMemory();
    }

    /** @param system the caller of the agentic system that this invocation is a step of, if any */
    Found find(Object[] arguments, @Nullable Caller system) {
        Found stated = stated(arguments);
        if (system != null) {
            if (stated != null && !stated.caller().equals(system)) {
                throw new IllegalStateException("The agent " + context.aiServiceClass.getName() + " has another Caller"
                        + " than its agentic system. Name the caller only on the builder that wraps the system.");
            }
            return new Found(system);
        }
        return stated != null ? stated : ofMemory(memoryId(arguments));
    }

    private @Nullable Found stated(Object[] arguments) {
        if (callerAt >= 0) {
            return given(arguments[callerAt], "The Caller argument");
        }
        if (parametersAt >= 0
                && arguments[parametersAt] instanceof InvocationParameters parameters
                && parameters.containsKey(PARAMETER)) {
            return given(parameters.get(PARAMETER), "The invocation parameter " + PARAMETER);
        }
        return supplied == null
                ? null
                : given(supplied.apply(memoryId(arguments)), "What the function given to caller(...) returns");
    }

    private Object memoryId(Object[] arguments) {
        Object memoryId = memoryIdAt < 0 ? ChatMemoryService.DEFAULT : arguments[memoryIdAt];
        if (memoryId == null) {
            throw new IllegalArgumentException("The @MemoryId argument must not be null");
        }
        return memoryId;
    }

    /** A missing caller is refused, because a stand-in would have neither the tenant nor the principal. */
    private static Found given(@Nullable Object value, String source) {
        if (value instanceof Caller caller) {
            return new Found(caller);
        }
        throw new IllegalArgumentException(source + " must be a Caller, but is "
                + (value == null ? "null" : "a " + value.getClass().getName()));
    }

    private Found ofMemory(Object memoryId) {
        Caller named = named(memoryId);
        if (named != null) {
            return new Found(named);
        }
        if (!context.hasChatMemory()) {
            return new Found(Caller.unnamed());
        }
        ChatMemory memory = context.chatMemoryService.getOrCreateChatMemory(memoryId);
        named = named(memory.id());
        if (named != null) {
            return new Found(named);
        }
        String travelling = idIn(memory.messages());
        return travelling == null
                ? new Found(Caller.unnamed(), true, null)
                : new Found(Caller.conversation(travelling), true, memory);
    }

    /** The latest conversation id among these messages. */
    private static @Nullable String idIn(List<ChatMessage> messages) {
        for (ListIterator<ChatMessage> back = messages.listIterator(messages.size()); back.hasPrevious(); ) {
            ChatMessage message = back.previous();
            Map<String, Object> attributes = message instanceof UserMessage question
                    ? question.attributes()
                    : ChatMessages.FORMAT.read(message).attributes();
            if (attributes.get(CONVERSATION) instanceof String id) {
                return id;
            }
        }
        return null;
    }

    /** Null for an id that could stand for several conversations. */
    private static @Nullable Caller named(@Nullable Object id) {
        if (id instanceof Caller caller) {
            return caller;
        }
        String text = id == null ? "" : id.toString();
        if (id == null
                || text.isBlank()
                || text.equals(ChatMemoryService.DEFAULT)
                || text.startsWith(id.getClass().getName() + "@")) {
            return null;
        }
        return Agent.conversation(text);
    }
}
