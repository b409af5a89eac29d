package dev.belay.langchain4j.internal;

import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.invocation.LangChain4jManaged;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.UserName;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what the user typed among a method's arguments, before any template or retrieval has added to it. Immutable. */
public final class UserText {
    /** Code in these packages calls a service for a model, or with a text that it has made. */
    private static final List<String> AGENT_PACKAGES = List.of(
            "dev.langchain4j.service.tool.",
            "dev.langchain4j.agentic.",
            "dev.langchain4j.guardrail.",
            "dev.langchain4j.rag.",
            "io.quarkiverse.langchain4j.runtime.tool.",
            "io.modelcontextprotocol.server.",
            "org.springframework.ai.tool.");

    private final List<Integer> positions;

    /** It is the parameters marked {@code @UserMessage}, or else the only text. Of several, any could be a document. */
    public UserText(Method method) {
        Parameter[] parameters = method.getParameters();
        boolean marked = Stream.of(parameters).anyMatch(parameter -> parameter.isAnnotationPresent(UserMessage.class));
        boolean ambiguous = Stream.of(parameters).filter(UserText::isText).count() > 1 && !marked;
        positions = IntStream.range(0, parameters.length)
                .filter(i -> !ambiguous)
                .filter(i -> isContent(parameters[i])
                        || (marked ? parameters[i].isAnnotationPresent(UserMessage.class) : isText(parameters[i])))
                .boxed()
                .toList();
    }

    private static boolean isContent(Parameter parameter) {
        return Content.class.isAssignableFrom(parameter.getType())
                || parameter.getParameterizedType().getTypeName().contains("<" + Content.class.getPackageName());
    }

    private static boolean isText(Parameter parameter) {
        return parameter.getType() == String.class
                && !parameter.isAnnotationPresent(MemoryId.class)
                && !parameter.isAnnotationPresent(UserName.class);
    }

    /** Null unless the user's whole message is one text. */
    public @Nullable String in(Object[] arguments) {
        List<?> parts = positions.stream()
                .flatMap(i ->
                        arguments[i] instanceof Collection<?> list ? list.stream() : Stream.ofNullable(arguments[i]))
                .toList();
        if (parts.size() != 1) {
            return null;
        }
        return parts.get(0) instanceof TextContent content
                ? content.text()
                : parts.get(0) instanceof String text ? text : null;
    }

    /** Whether this thread is working for another service or agent, guarded or not, so that no user is speaking. */
    public static boolean comesFromAnAgent() {
        Map<?, ?> outer = LangChain4jManaged.current();
        return (outer != null && !outer.isEmpty())
                || StackWalker.getInstance()
                        .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                                .anyMatch(name -> AGENT_PACKAGES.stream().anyMatch(name::startsWith)));
    }
}
