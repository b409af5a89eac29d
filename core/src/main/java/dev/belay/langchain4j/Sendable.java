package dev.belay.langchain4j;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A model's earlier replies, in a form that can be sent back. Clients parse the arguments in the history, and providers
 * check its tool names, so one broken call would fail every request for as long as memory keeps it.
 */
final class Sendable {
    static final String NO_TEXT = "(no answer)";

    private static final Pattern NOT_IN_A_NAME = Pattern.compile("[^A-Za-z0-9_-]");
    private static final int LONGEST_NAME = 64;

    private Sendable() {}

    /** The same instance, unless one of its calls is broken. */
    static AiMessage reply(AiMessage reply, List<ToolExecutionResultMessage> answers) {
        List<ToolExecutionRequest> calls = null;
        for (int i = 0; i < answers.size(); i++) {
            ToolExecutionRequest call = reply.toolExecutionRequests().get(i);
            String arguments = Objects.requireNonNullElse(call.arguments(), "");
            if (!succeeded(answers.get(i)) || !arguments.startsWith("{")) {
                calls = calls == null ? new ArrayList<>(reply.toolExecutionRequests()) : calls;
                calls.set(
                        i,
                        call.toBuilder()
                                .name(name(call.name()))
                                .arguments(object(arguments))
                                .build());
            }
        }
        return calls == null
                ? reply
                : reply.toBuilder().toolExecutionRequests(calls).build();
    }

    /** Providers refuse a reply that has neither text nor calls. */
    static AiMessage answer(AiMessage reply) {
        return reply.text() == null || reply.text().isBlank() ? reply.withText(NO_TEXT) : reply;
    }

    static ToolExecutionResultMessage result(ToolExecutionResultMessage result) {
        return succeeded(result)
                ? result
                : result.toBuilder().toolName(name(result.toolName())).build();
    }

    /** Then its tool exists and its arguments were read, so a long history need not be checked again. */
    private static boolean succeeded(ToolExecutionResultMessage result) {
        return Boolean.FALSE.equals(result.isError());
    }

    private static String name(@Nullable String name) {
        return name == null || name.isEmpty()
                ? "_"
                : NOT_IN_A_NAME
                        .matcher(name.substring(0, Math.min(name.length(), LONGEST_NAME)))
                        .replaceAll("_");
    }

    private static String object(String arguments) {
        String unquoted = JsonText.unquote(arguments.stripLeading());
        return JsonText.parse(unquoted).isObject() ? unquoted : "{}";
    }
}
