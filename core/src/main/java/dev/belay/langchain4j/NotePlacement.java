package dev.belay.langchain4j;

import dev.langchain4j.model.ModelProvider;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where Belay's notes go in a request. Providers differ in what they accept after a tool result. A later release may add
 * constants.
 *
 * <p>The memory does not depend on the placement, so that can change in the middle of a conversation, at the cost of
 * the prompt cache. In a message that holds several notes, each line starts with its call's position in the reply and
 * its tool.
 */
public enum NotePlacement {
    /**
     * A system message after the results, which gives notes a role that neither tools nor users have. OpenAI's own API
     * takes it, but many compatible servers do not. Anthropic's client leaves it in place only with
     * {@code midConversationSystemMessages}.
     */
    SYSTEM_MESSAGE,
    /** A user message after the results. The default for Gemini, Azure OpenAI and a model that names no provider. */
    USER_MESSAGE,
    /** The end of the first system message. Each new note changes the start of the request, which costs the prompt cache. */
    FIRST_SYSTEM_MESSAGE,
    /**
     * The start of the result that the note is about, before the tool's output. It adds no message for a provider to
     * refuse, and is the default for all other providers.
     *
     * <ul>
     *   <li>LangChain4j cannot tell OpenAI from a compatible server, and llama.cpp answers a late system message with a
     *       500 for some templates.
     *   <li>Anthropic names user text straight after results as a cause of empty replies, and only some of its models
     *       take a late system message.
     *   <li>Bedrock and Mistral are reported to refuse user text straight after a result.
     *   <li>On Ollama, Llama 3.1's template turns a final user message into a prompt for another tool call.
     * </ul>
     *
     * <p>A tool cannot write where a note goes. A read's output comes first only if it starts with an ASCII letter, a
     * digit or JSON, and otherwise follows the word {@code Output:}. Notes on earlier operations and on a refused
     * answer start the user's message, so the roles still alternate. If a turn ended on a result, the assistant's
     * message {@code (the turn ended here)} comes before the user's next one.
     */
    TOOL_RESULT;

    /** By name, since older releases of LangChain4j lack some of the constants. */
    private static final Set<String> TAKE_A_USER_MESSAGE =
            Set.of("GOOGLE_AI_GEMINI", "GOOGLE_GENAI", "GOOGLE_VERTEX_AI_GEMINI", "AZURE_OPEN_AI", "OTHER");

    static NotePlacement defaultFor(@Nullable ModelProvider provider) {
        return provider == null || TAKE_A_USER_MESSAGE.contains(provider.name()) ? USER_MESSAGE : TOOL_RESULT;
    }
}
