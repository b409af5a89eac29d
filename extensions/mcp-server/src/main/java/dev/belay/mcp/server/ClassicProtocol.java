package dev.belay.mcp.server;

import dev.belay.Caller;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.agent.AgentTask.UserAnswer;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.server.McpSyncServerExchange;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.ClientCapabilities;
import io.modelcontextprotocol.spec.McpSchema.ElicitFormRequest;
import io.modelcontextprotocol.spec.McpSchema.ElicitResult;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpSchema.ToolAnnotations;
import java.time.Duration;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Translates for the revisions up to 2025-11-25, in which a call waits while its user is asked. */
final class ClassicProtocol {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicProtocol.class);
    private static final Duration TIME_TO_ANSWER = Duration.ofMinutes(10);

    private ClassicProtocol() {}

    static McpSyncServer server(
            McpServer.SyncSpecification<?> server,
            Offer offer,
            GuardedCalls calls,
            Function<McpTransportContext, Caller> callers) {
        for (Offer.Tool tool : offer.tools()) {
            server.toolCall(definition(tool), (exchange, request) -> {
                Reply reply = calls.call(
                        callers.apply(exchange.transportContext()),
                        tool.name(),
                        request.arguments(),
                        request.meta(),
                        question -> ask(exchange, question));
                return CallToolResult.builder()
                        .addTextContent(reply.text())
                        .isError(reply.isError())
                        .meta(reply.meta())
                        .build();
            });
        }
        return server.serverInfo(offer.name(), offer.version())
                .instructions(offer.instructions())
                .capabilities(ServerCapabilities.builder().tools(false).build())
                .jsonMapper(Json.MAPPER)
                .jsonSchemaValidator(Json.NO_VALIDATION)
                .validateToolInputs(false)
                .requestTimeout(TIME_TO_ANSWER)
                .build();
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

    private static UserAnswer ask(McpSyncServerExchange exchange, Question question) {
        ClientCapabilities host = exchange.getClientCapabilities();
        ClientCapabilities.Elicitation modes = host == null ? null : host.elicitation();
        // A host that names no mode has forms.
        if (modes == null || (modes.form() == null && modes.url() != null)) {
            return UserAnswer.OTHER;
        }
        try {
            ElicitResult result = exchange.createElicitation(
                    ElicitFormRequest.builder(question.text(), Question.FORM).build());
            return Question.answer(
                    result.action() == ElicitResult.Action.ACCEPT,
                    result.action() == ElicitResult.Action.DECLINE,
                    result.content());
        } catch (RuntimeException e) {
            ExceptionLog.warn(LOG, "The host gave no answer, so operation " + question.operationId() + " waits", e);
            return UserAnswer.OTHER;
        }
    }
}
