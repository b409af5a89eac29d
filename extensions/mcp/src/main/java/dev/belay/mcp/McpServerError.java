package dev.belay.mcp;

/**
 * A server failed while it ran a tool, or could not send the tool's result. A side effect is in doubt unless one of the
 * application's classifiers knows better, and the model does not see the text. The message holds none of the server's words,
 * and is safe to log. Immutable.
 *
 * <p>A result that fails the server's own output schema is such a failure.
 */
public final class McpServerError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int code;
    private final String text;

    McpServerError(int code, String text) {
        super("JSON-RPC error " + code);
        this.code = code;
        this.text = text;
    }

    /** The JSON-RPC error's code. */
    public int code() {
        return code;
    }

    /** The server's own words, so untrusted. */
    public String text() {
        return text;
    }
}
