package dev.belay.internal.wording;

import dev.belay.Caller;
import dev.belay.spi.ToolDefinition;
import org.jspecify.annotations.Nullable;

/** Puts an action into the user's words. The ledger stores a label's template, so that any process can fill it in. */
public final class Labels {
    private Labels() {}

    /** The tool's declared label, or its name as words with its subjects. */
    public static String templateOf(ToolDefinition tool) {
        return tool.effect().label().isEmpty() ? tool.name() : tool.effect().label();
    }

    /**
     * One line of text in the caller's language.
     *
     * @param template empty for an operation that was stored without one
     * @param arguments a JSON object with sensitive values masked; null if they are invalid or cannot be read
     */
    public static String of(String tool, String template, @Nullable String arguments, Caller caller) {
        return template.isEmpty() ? tool : template;
    }
}
