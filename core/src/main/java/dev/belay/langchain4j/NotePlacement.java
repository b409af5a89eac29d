package dev.belay.langchain4j;

import dev.langchain4j.model.ModelProvider;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where Belay's notes go in a request. Providers differ in what they accept after a tool result. A later release may add
 * constants.
 */
public enum NotePlacement {
    /** A system message after the results. OpenAI's own API takes it, but many compatible servers do not. */
    SYSTEM_MESSAGE,
    /** A user message after the results. The default for Gemini, Azure OpenAI and a model that names no provider. */
    USER_MESSAGE,
    /** The end of the first system message. Each new note changes the start of the request, which costs the prompt cache. */
    FIRST_SYSTEM_MESSAGE,
    /**
     * The start of the result that the note is about, before the tool's output. It adds no message for a provider to
     * refuse, and is the default for all other providers.
     */
    TOOL_RESULT;

    /** By name, since older releases of LangChain4j lack some of the constants. */
    private static final Set<String> TAKE_A_USER_MESSAGE =
            Set.of("GOOGLE_AI_GEMINI", "GOOGLE_GENAI", "GOOGLE_VERTEX_AI_GEMINI", "AZURE_OPEN_AI", "OTHER");

    static NotePlacement defaultFor(@Nullable ModelProvider provider) {
        return provider == null || TAKE_A_USER_MESSAGE.contains(provider.name()) ? USER_MESSAGE : TOOL_RESULT;
    }
}
