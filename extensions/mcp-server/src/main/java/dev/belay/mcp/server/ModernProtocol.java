package dev.belay.mcp.server;

import dev.belay.Caller;
import dev.belay.spi.agent.AgentTask.UserAnswer;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.modern.McpSchema.CacheScope;
import io.modelcontextprotocol.modern.McpSchema.CallToolOutcome;
import io.modelcontextprotocol.modern.McpSchema.CallToolRequest;
import io.modelcontextprotocol.modern.McpSchema.CallToolResult;
import io.modelcontextprotocol.modern.McpSchema.ElicitFormRequest;
import io.modelcontextprotocol.modern.McpSchema.ElicitResult;
import io.modelcontextprotocol.modern.McpSchema.Implementation;
import io.modelcontextprotocol.modern.McpSchema.InputRequiredResult;
import io.modelcontextprotocol.modern.McpSchema.TextContent;
import io.modelcontextprotocol.modern.McpSchema.Tool;
import io.modelcontextprotocol.modern.McpSchema.ToolAnnotations;
import io.modelcontextprotocol.modern.server.InputResponses;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpSyncResponse;
import io.modelcontextprotocol.modern.server.feature.McpSyncTool;
import io.modelcontextprotocol.modern.server.feature.McpSyncToolRepository;
import io.modelcontextprotocol.modern.server.feature.ToolsFeature;
import io.modelcontextprotocol.modern.server.feature.ToolsPage;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Translates for the revision of 2026-07-28, in which the host sends a call again with its user's answer. The question is filed
 * under its operation's id, so an answer fits no other operation, and any worker can take it without a shared secret.
 */
final class ModernProtocol implements McpSyncToolRepository {
    private final Map<String, McpSyncTool> tools = new LinkedHashMap<>();

    private ModernProtocol(Offer offer, GuardedCalls calls, Function<McpTransportContext, Caller> callers) {
        McpSyncTool.Handler handler = (context, request) ->
                McpSyncResponse.result(call(calls, callers.apply(context.transportContext()), context, request));
        offer.tools().forEach(tool -> tools.put(tool.name(), McpSyncTool.of(definition(tool), handler)));
    }

    static McpServer server(Offer offer, GuardedCalls calls, Function<McpTransportContext, Caller> callers) {
        ModernProtocol tools = new ModernProtocol(offer, calls, callers);
        return McpServer.builder()
                .serverInfo(
                        Implementation.builder(offer.name(), offer.version()).build())
                .instructions(offer.instructions())
                .jsonMapper(Json.MAPPER)
                .feature(ToolsFeature.ofSync(tools, Json.MAPPER, Json.NO_VALIDATION, 0, CacheScope.PRIVATE))
                .build();
    }

    @Override
    public ToolsPage list(McpRequestContext context, @Nullable String cursor) {
        return ToolsPage.of(tools.values().stream().map(McpSyncTool::definition).toList());
    }

    @Override
    public @Nullable McpSyncTool find(McpRequestContext context, String name) {
        return tools.get(name);
    }

    private static Tool definition(Offer.Tool tool) {
        return Tool.builder(tool.name(), Json.MAPPER, tool.schema())
                .description(tool.description())
                .annotations(ToolAnnotations.builder()
                        .readOnlyHint(tool.readOnly())
                        .idempotentHint(tool.idempotent())
                        .build())
                .build();
    }

    private static CallToolOutcome call(
            GuardedCalls calls, Caller caller, McpRequestContext context, CallToolRequest request) {
        Map<String, Object> answers = request.inputResponses() == null ? Map.of() : request.inputResponses();
        Reply reply = calls.call(
                caller, request.name(), request.arguments(), context.meta(), question -> answer(answers, question));
        Question question = reply.question();
        if (question != null
                && !answers.containsKey(question.operationId())
                && context.clientCapabilities().supportsElicitationForm()) {
            return InputRequiredResult.builder()
                    .elicit(
                            question.operationId(),
                            ElicitFormRequest.builder(question.text(), Question.FORM)
                                    .build())
                    .build();
        }
        return CallToolResult.builder()
                .addContent(TextContent.builder(reply.text()).build())
                .isError(reply.isError())
                .meta(reply.meta())
                .build();
    }

    private static UserAnswer answer(Map<String, Object> answers, Question question) {
        ElicitResult result = InputResponses.get(answers, question.operationId(), ElicitResult.class, Json.MAPPER);
        return result == null
                ? UserAnswer.OTHER
                : Question.answer(
                        result.action() == ElicitResult.Action.ACCEPT,
                        result.action() == ElicitResult.Action.DECLINE,
                        result.content());
    }
}
