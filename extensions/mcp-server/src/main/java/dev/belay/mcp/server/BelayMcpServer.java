package dev.belay.mcp.server;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.agent.Agent;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Serves a {@link Belay}'s tools to any MCP host, over a servlet or standard input and output. Both speak the revision of
 * 2026-07-28 and the earlier ones, whichever the host does. Thread-safe.
 *
 * <p>The official SDK also accepts 2025-03-26 and 2025-06-18, which are not tested. The HTTP+SSE transport of
 * 2024-11-05 is not served. A session belongs to the user who opened it.
 *
 * <p>The server's instructions tell the model how to read notes, and each result is text that starts with its note. A
 * result has {@code isError} unless the call is done. Its {@code _meta} holds {@code status}, {@code
 * side_effect_status} and {@code operation_id} under {@code dev.belay/outcome}. An undeclared exception's text is never
 * sent.
 *
 * <p>A read has {@code readOnlyHint}. It has {@code idempotentHint} too, as do a naturally idempotent tool and one with
 * an {@code @OperationKey}.
 */
public final class BelayMcpServer implements AutoCloseable {
    private final Offer offer;
    private final GuardedCalls calls;
    private final List<String> origins;

    private BelayMcpServer(Builder builder, List<ToolDefinition> tools) {
        offer = Offer.of(
                builder.name,
                builder.version,
                tools,
                Agent.builder(builder.belay).build(tools).tools());
        calls = new GuardedCalls(builder.belay, tools, builder.clock);
        origins = builder.origins;
    }

    /** Starts a server of all the registered tools. */
    public static Builder builder(Belay belay) {
        return new Builder(Objects.requireNonNull(belay, "belay"));
    }

    /**
     * A servlet for streamable HTTP, whose users are the requests' authenticated principals. A request without one gets a
     * 401. Register it with support for asynchronous requests.
     *
     * <p>The caller is {@code Caller.conversation("mcp").withPrincipal(name)}.
     */
    public HttpServlet servlet() {
        return servlet(request -> Optional.ofNullable(request.getUserPrincipal())
                .map(user -> Caller.conversation("mcp").withPrincipal(user.getName())));
    }

    /**
     * As {@link #servlet()}, for an application that has tenants, languages or its own authentication.
     *
     * @param callers gives the same caller, with a principal, for all of a user's requests; empty for a 401. A conversation that
     *     the host names is a part of that caller's.
     */
    public HttpServlet servlet(Function<HttpServletRequest, Optional<Caller>> callers) {
        return McpServlet.of(offer, calls, Objects.requireNonNull(callers, "callers"), origins);
    }

    /**
     * Serves the host that started this process, until it closes standard input. Nothing else may write to standard output.
     *
     * @param caller the same after a restart, so that a call which is sent again is recognised
     */
    public void serveStdio(Caller caller) throws IOException, InterruptedException {
        serve(caller, System.in, System.out);
    }

    /** As {@link #serveStdio}, over these streams. */
    public void serve(Caller caller, InputStream in, OutputStream out) throws IOException, InterruptedException {
        if (caller.isUnnamed()) {
            throw new IllegalArgumentException("An unnamed caller is another one after a restart, so a reworded call"
                    + " could run twice. Use Caller.conversation with a fixed id.");
        }
        Stdio.serve(offer, calls, caller, in, out);
    }

    /** Stops the server's own thread. The servlet's container and the {@code Belay} stay the application's to close. */
    @Override
    public void close() {
        calls.close();
    }

    /** Configures a {@link BelayMcpServer}. Not thread-safe. */
    public static final class Builder {
        private final Belay belay;
        private String name = "belay";
        private String version = "1";
        private @Nullable List<String> only;
        private List<String> origins = List.of();
        private InstantSource clock = InstantSource.system();

        private Builder(Belay belay) {
            this.belay = belay;
        }

        /**
         * Sets how the server introduces itself.
         *
         * <p>The default is the name {@code belay} and the version {@code 1}.
         */
        public Builder serverInfo(String name, String version) {
            this.name = Objects.requireNonNull(name, "name");
            this.version = Objects.requireNonNull(version, "version");
            return this;
        }

        /**
         * Serves only the tools of these names.
         *
         * <p>The control tools are served too, if any of these is a side effect.
         */
        public Builder only(String... tools) {
            only = List.of(tools);
            return this;
        }

        /** Lets pages of these origins call the servlet. By default a request with an {@code Origin} gets a 403. */
        public Builder allowOrigins(String... origins) {
            this.origins = List.of(origins);
            return this;
        }

        /** Sets the clock on which a result's hour passes, for a test. */
        public Builder clock(InstantSource clock) {
            this.clock = Objects.requireNonNull(clock, "clock");
            return this;
        }

        /**
         * Builds the server.
         *
         * @throws IllegalArgumentException if {@link #only} names a tool that is not registered
         */
        public BelayMcpServer build() {
            List<String> registered =
                    belay.tools().stream().map(ToolDefinition::name).toList();
            List<String> served = Objects.requireNonNullElse(only, registered);
            for (String tool : served) {
                if (!registered.contains(tool)) {
                    throw new IllegalArgumentException(
                            "There is no tool '" + tool + "' to serve. The registered tools are " + registered + ".");
                }
            }
            return new BelayMcpServer(
                    this,
                    belay.tools().stream()
                            .filter(tool -> served.contains(tool.name()))
                            .toList());
        }
    }
}
