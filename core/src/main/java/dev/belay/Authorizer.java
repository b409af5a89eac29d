package dev.belay;

import java.util.List;

/**
 * Decides who may use a tool. It is asked before every attempt, also on approval and in recovery, and before a stored
 * result is shown. It is called from many threads; if it throws, nothing runs.
 *
 * <p>It runs on the calling thread, outside the deadline. A denial fails an approved operation, and keeps one in doubt
 * from being replayed. If it throws, the call is {@code TOOL_UNAVAILABLE} with the class {@code DENIED}. {@code
 * build()} refuses a tool with scopes if there is no authorizer.
 */
@FunctionalInterface
public interface Authorizer {
    /**
     * Whether the caller may use the tool now.
     *
     * @param caller who asked for the call, never the operator who approved it
     * @param scopes the tool's scopes, which may be none
     */
    boolean allows(Caller caller, String tool, List<String> scopes);
}
