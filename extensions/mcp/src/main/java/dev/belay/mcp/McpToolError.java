package dev.belay.mcp;

import dev.belay.ErrorResult;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A tool answered with an {@code isError} result, or its server refused the call's name or parameters. The model sees the
 * text. An {@code isError} result does not say whether the tool changed anything first, so a side effect is in doubt unless
 * {@link McpTools#rejectOnErrorResults()}, {@code rejectOn} or a classifier says otherwise. The message holds none of the
 * server's words, and is safe to log. Immutable.
 *
 * <p>The official SDKs report an unknown tool or invalid parameters as an {@code isError} result. Their wordings are
 * recognised, and count as not applied.
 */
public final class McpToolError extends ErrorResult {
    private static final long serialVersionUID = 1L;

    private final @Nullable Integer code;

    McpToolError(@Nullable Integer code, String text) {
        super(code == null ? "The tool's result is marked isError" : "JSON-RPC error " + code, text);
        this.code = code;
    }

    /** The JSON-RPC code with which the server refused to run the tool; empty if the tool itself answered. */
    public OptionalInt code() {
        return code == null ? OptionalInt.empty() : OptionalInt.of(code);
    }
}
