package dev.belay.mcp;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells whether an error came before the tool ran, from the tool, or after it. The code alone does not say: the official SDKs
 * also send their own errors as {@code isError} results, and TypeScript's calls a bad result "invalid params".
 */
final class ServerErrors {
    private static final int METHOD_NOT_FOUND = -32601;
    private static final int INVALID_PARAMS = -32602;
    private static final int INTERNAL_ERROR = -32603;

    /** How the TypeScript SDK writes a JSON-RPC error into a result. */
    private static final Pattern CODE_IN_TEXT = Pattern.compile("MCP error (-\\d{1,9}): ");

    /** What the SDKs say of a result that a tool has returned, and so after its change. */
    private static final Pattern BAD_RESULT = Pattern.compile(
            "output validation (error|failed)|(invalid|missing|no) structured content|invalid (tools/call|task creation) result"
                    + "|validation errors? for \\w{1,200}Output\\b",
            Pattern.CASE_INSENSITIVE);

    /** What the Python and Java SDKs say instead of running the tool that {@code %1$s} names. */
    private static final String NOT_RUN =
            "Unknown tool: '?%1$s'?$|Input validation error: |Tool \\(%1$s\\) input validation failed: "
                    + "|Error executing tool %1$s: \\d+ validation errors? for %1$sArguments\\b";

    private ServerErrors() {}

    /** For a JSON-RPC error. */
    static RuntimeException of(String tool, int code, String text) {
        boolean refused =
                isRefusal(tool, code, text) && !BAD_RESULT.matcher(text).find();
        return refused ? new McpToolError(code, text) : new McpServerError(code, text);
    }

    /** For an {@code isError} result. */
    static RuntimeException ofResult(String tool, String text) {
        if (BAD_RESULT.matcher(text).find()) {
            return new McpServerError(INTERNAL_ERROR, text);
        }
        Matcher written = CODE_IN_TEXT.matcher(text);
        if (written.lookingAt()) {
            int code = Integer.parseInt(written.group(1));
            return new McpToolError(isRefusal(tool, code, text) ? code : null, text);
        }
        boolean notRun = Pattern.compile(NOT_RUN.formatted(Pattern.quote(tool)))
                .matcher(text)
                .lookingAt();
        return new McpToolError(notRun ? INVALID_PARAMS : null, text);
    }

    /** "Method not found" may instead be the client's answer to something that the running tool asked of it. */
    private static boolean isRefusal(String tool, int code, String text) {
        return code == INVALID_PARAMS || (code == METHOD_NOT_FOUND && text.contains(tool));
    }
}
