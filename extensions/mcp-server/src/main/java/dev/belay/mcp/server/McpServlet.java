package dev.belay.mcp.server;

import dev.belay.Caller;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.modern.server.transport.HttpServletMcpTransport;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.DefaultServerTransportSecurityValidator;
import io.modelcontextprotocol.server.transport.HttpServletStreamableServerTransportProvider;
import io.modelcontextprotocol.server.transport.ServerHttpHeaderValidator;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Finds a request's user, and passes it to the SDK's servlet for its revision. */
@SuppressWarnings("serial") // No container serialises a servlet.
final class McpServlet extends HttpServlet {
    private static final String CALLER = Caller.class.getName();
    private static final String ENDPOINT = "/mcp";
    private static final String SESSION = "Mcp-Session-Id";
    private static final String FIRST_MODERN_REVISION = "2026-07-28";
    private static final int MOST_SESSIONS = 100_000;

    private final Function<HttpServletRequest, Optional<Caller>> callers;
    private final HttpServletStreamableServerTransportProvider classic;
    private final HttpServletMcpTransport modern;

    /** The SDK lets whoever has a session's id read its streams and answer its questions. */
    private final Map<String, Caller> sessionOwners = Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Caller> eldest) {
            return size() > MOST_SESSIONS;
        }
    });

    private McpServlet(
            Offer offer,
            GuardedCalls calls,
            Function<HttpServletRequest, Optional<Caller>> callers,
            List<String> origins) {
        this.callers = callers;
        ServerHttpHeaderValidator headers = DefaultServerTransportSecurityValidator.builder()
                .allowedOrigins(origins)
                .build();
        classic = HttpServletStreamableServerTransportProvider.builder()
                .mcpEndpoint(ENDPOINT)
                .jsonMapper(Json.MAPPER)
                .httpHeaderValidator(headers)
                .contextExtractor(McpServlet::contextOf)
                .build();
        // On the request's thread, where a ContextCarrier finds the application's security context.
        ClassicProtocol.server(McpServer.sync(classic).immediateExecution(true), offer, calls, McpServlet::callerIn);
        modern = HttpServletMcpTransport.builder(ModernProtocol.server(offer, calls, McpServlet::callerIn))
                .endpoint(ENDPOINT)
                .jsonMapper(Json.MAPPER)
                .httpHeaderValidator(headers)
                .contextExtractor(McpServlet::contextOf)
                .build();
    }

    /** Returns the supertype, so that {@link BelayMcpServer} loads without the servlet API. */
    static HttpServlet of(
            Offer offer,
            GuardedCalls calls,
            Function<HttpServletRequest, Optional<Caller>> callers,
            List<String> origins) {
        return new McpServlet(offer, calls, callers, origins);
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws ServletException, IOException {
        Caller caller = callers.apply(request).orElse(null);
        if (caller == null) {
            response.sendError(HttpServletResponse.SC_UNAUTHORIZED, "This MCP server needs an authenticated user.");
            return;
        }
        if (caller.principal().isEmpty() || caller.isUnnamed()) {
            throw new ServletException("An MCP server's caller needs a principal, which keeps users apart, and a fixed"
                    + " conversation id. Return Caller.conversation(\"mcp\").withPrincipal(user).");
        }
        request.setAttribute(CALLER, caller);
        String revision = request.getHeader("MCP-Protocol-Version");
        String session = request.getHeader(SESSION);
        if (revision != null && revision.compareTo(FIRST_MODERN_REVISION) >= 0) {
            modern.service(atEndpoint(request), response);
        } else if (session != null && !caller.equals(sessionOwners.get(session))) {
            // A host that is told this opens a new session.
            response.sendError(HttpServletResponse.SC_NOT_FOUND, "This user has no such session.");
        } else {
            classic.service(atEndpoint(request), new HttpServletResponseWrapper(response) {
                @Override
                public void setHeader(String name, String value) {
                    if (SESSION.equalsIgnoreCase(name)) {
                        sessionOwners.putIfAbsent(value, caller);
                    }
                    super.setHeader(name, value);
                }
            });
        }
    }

    /** The SDK's servlets answer one path, and the application may have mapped this one to any. */
    private static HttpServletRequest atEndpoint(HttpServletRequest request) {
        return new HttpServletRequestWrapper(request) {
            @Override
            public String getRequestURI() {
                return ENDPOINT;
            }
        };
    }

    private static McpTransportContext contextOf(HttpServletRequest request) {
        return McpTransportContext.create(Map.of(CALLER, request.getAttribute(CALLER)));
    }

    private static Caller callerIn(McpTransportContext context) {
        return (Caller) Objects.requireNonNull(context.get(CALLER));
    }

    @Override
    public void destroy() {
        classic.destroy();
        modern.destroy();
    }
}
