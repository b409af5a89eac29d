package dev.belay.langchain4j;

import dev.langchain4j.model.ModelProvider;
import org.jspecify.annotations.Nullable;

/**
 * Where Belay's notes go in a request. Providers differ in what they accept after a tool result. A later release may add
 * constants.
 */
public enum NotePlacement {
    /** A system message after the results. The default for OpenAI. */
    SYSTEM_MESSAGE,
    /** A user message after the results. The default for providers that move or refuse a late system message. */
    USER_MESSAGE,
    /**
     * The end of the first system message. The default for Mistral, which refuses both of the others. Each new note
     * changes the start of the request, which costs the prompt cache.
     */
    FIRST_SYSTEM_MESSAGE;

    static NotePlacement defaultFor(@Nullable ModelProvider provider) {
        if (provider == ModelProvider.OPEN_AI) {
            return SYSTEM_MESSAGE;
        }
        return provider == ModelProvider.MISTRAL_AI ? FIRST_SYSTEM_MESSAGE : USER_MESSAGE;
    }
}
