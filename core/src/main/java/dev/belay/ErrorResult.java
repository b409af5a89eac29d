package dev.belay;

import java.util.Objects;

/**
 * An error that a tool returned instead of throwing: text that opens with {@code Error:}, or an MCP result that is marked
 * {@code isError}. The model sees the text. It does not say whether anything was changed, so a side effect is in doubt unless
 * {@code rejectOn} names this class. The message holds none of the text, and is safe to log. Immutable.
 *
 * <p>LangChain4j's {@code ToolErrorVisibleToLlm} is treated alike, and is declared by its own class. The model does not
 * see a text that the tool's result validator refuses.
 *
 * <p>On a read, such an error is a rejection with no declaration. But a read's text that opens with {@code Error:} may
 * be just what it found, so that stays a result unless {@code rejectOn} names this class.
 */
public class ErrorResult extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String text;

    /** An error with the tool's own words. */
    public ErrorResult(String text) {
        this("The tool returned an error", text);
    }

    /** For a subclass, whose message must hold none of the tool's words either. */
    protected ErrorResult(String message, String text) {
        super(message);
        this.text = Objects.requireNonNull(text, "text");
    }

    /** The tool's own words, so untrusted. */
    public String text() {
        return text;
    }
}
