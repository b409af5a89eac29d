package dev.belay.compatibility.ledgers;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Attempt;
import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.LedgerOptions;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.compatibility.DummyCipher;
import dev.belay.compatibility.McpServer;
import dev.belay.mcp.McpConnection;
import dev.belay.mcp.McpToolError;
import dev.belay.mcp.McpTools;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The application that wrote the fixtures. A change to its tools strands them. */
final class Shop implements AutoCloseable {
    /** How long the ledgers were in use: long enough for a tombstone. */
    static final Duration AGE = Duration.ofDays(91);

    static final String BUSY = "busy";
    static final String LOST = "lost";

    private static final String TICKET = """
            {"type": "object", "required": ["id"], "properties": {
              "id": {"type": "string"},
              "due": {"type": ["string", "null"]},
              "owner": {"type": ["string", "null"]},
              "details": {"type": "object"}}}""";
    private static final String LISTED = """
            [{"name": "update", "description": "Update a ticket", "inputSchema": %1$s},
             {"name": "close", "description": "Close a ticket", "inputSchema": %1$s}]""".formatted(TICKET);

    /** What is behind every tool. */
    interface Service {
        String receive(String request, String key) throws Exception;
    }

    record Line(String sku, BigDecimal price) {}

    final VirtualClock clock = new VirtualClock();
    volatile Service service = (request, key) -> "receipt";

    private final McpServer server;
    private final McpConnection connection;

    Shop() throws IOException {
        server = new McpServer(LISTED, (tool, arguments, key) -> service.receive(arguments.toString(), key));
        connection = McpConnection.open("shop", server.transport());
    }

    @Tool("Charge a card")
    @SideEffect
    @Idempotent(keyTtl = "24h")
    String charge(String cart, List<Line> lines, LocalDate due, @Sensitive String card, Attempt attempt)
            throws Exception {
        return service.receive(cart + " " + lines + " " + due + " " + card, attempt.idempotencyKey());
    }

    @Tool("Set an account's PIN")
    @SideEffect
    String setPin(@OperationKey String account, @Sensitive String pin, Attempt attempt) throws Exception {
        return service.receive(account + " " + pin, attempt.idempotencyKey());
    }

    @Tool("Send a letter")
    @SideEffect
    String mail(String text, Optional<String> copyTo, Map<String, Optional<String>> headers, Attempt attempt)
            throws Exception {
        return service.receive(text + " " + copyTo + " " + headers, attempt.idempotencyKey());
    }

    @Tool("Refund a return")
    @SideEffect(approval = true)
    String refund(@OperationKey String returnId, BigDecimal amount, Attempt attempt) throws Exception {
        return service.receive(returnId + " " + amount, attempt.idempotencyKey());
    }

    /** Lacks only the ledger. */
    Belay.Builder belay(boolean encrypted) {
        ToolDefinition assign = ToolDefinition.builder("assign", ToolEffect.sideEffect())
                .description("Assign a ticket")
                .schema(TICKET)
                .parameter(ToolParameter.of("arguments", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS))
                .returns(String.class)
                .calling((values, attempt) -> service.receive(values[0].toString(), attempt.idempotencyKey()));
        ToolSet own = () -> List.of(assign);
        ToolSet served = McpTools.of(connection)
                .declare("close", ToolEffect.sideEffect().withApproval())
                .build();
        Belay.Builder builder = Belay.builder()
                .tools(this, own, served)
                .classifier(
                        (error, context) -> classify(error instanceof McpToolError e ? e.text() : error.getMessage()))
                .breaker(Breaker.off())
                .time(clock)
                .withoutBackgroundRecovery();
        return encrypted ? builder.cipher(new DummyCipher()) : builder;
    }

    /** Sets PostgreSQL's clock to the virtual one. */
    LedgerOptions inSchema(String schema) {
        return LedgerOptions.defaults()
                .withSchema(schema)
                .withClockOffset(() -> Duration.between(Instant.now(), clock.instant()));
    }

    private static Optional<Failure> classify(String message) {
        Duration later = Duration.ofMinutes(1);
        if (BUSY.equals(message)) {
            return Optional.of(Failure.notApplied(FailureClass.RATE_LIMITED).withRetryAfter(later));
        }
        return LOST.equals(message)
                ? Optional.of(Failure.unknown(FailureClass.TRANSIENT).withRetryAfter(later))
                : Optional.empty();
    }

    @Override
    public void close() {
        connection.close();
        server.close();
    }
}
