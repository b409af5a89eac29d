package dev.belay.mcp.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.Caller;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.modern.McpSchema.MetaKeys;
import io.modelcontextprotocol.modern.server.transport.StdioMcpTransport;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCMessage;
import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransport;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import reactor.core.publisher.Mono;

/** Serves one host over a pair of streams, in the revision of its first message. */
final class Stdio {
    private static final int LONGEST_FIRST_MESSAGE = 16 << 20;

    private Stdio() {}

    static void serve(Offer offer, GuardedCalls calls, Caller caller, InputStream in, OutputStream out)
            throws IOException, InterruptedException {
        byte[] first = firstLine(in);
        if (first.length == 0) {
            return;
        }
        InputStream all = new SequenceInputStream(new ByteArrayInputStream(first), in);
        if (isModern(new String(first, UTF_8))) {
            new StdioMcpTransport(ModernProtocol.server(offer, calls, unused -> caller), Json.MAPPER, all, out)
                    .start()
                    .block();
            return;
        }
        CountDownLatch ended = new CountDownLatch(1);
        StdioServerTransportProvider provider = new StdioServerTransportProvider(Json.MAPPER, all, out) {
            @Override
            public void setSessionFactory(McpServerSession.Factory sessions) {
                super.setSessionFactory(transport -> sessions.create(new Watched(transport, ended)));
            }
        };
        McpSyncServer server = ClassicProtocol.server(McpServer.sync(provider), offer, calls, unused -> caller);
        try {
            ended.await();
        } finally {
            server.closeGracefully();
        }
    }

    /** Closing its session is the classic transport's only sign that it has stopped reading. */
    private record Watched(McpServerTransport transport, CountDownLatch ended) implements McpServerTransport {
        @Override
        public Mono<Void> sendMessage(JSONRPCMessage message) {
            return transport.sendMessage(message);
        }

        @Override
        public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
            return transport.unmarshalFrom(data, type);
        }

        @Override
        public Mono<Void> closeGracefully() {
            return transport.closeGracefully();
        }

        @Override
        public void close() {
            transport.close();
            ended.countDown();
        }
    }

    private static byte[] firstLine(InputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next >= 0; next = in.read()) {
            line.write(next);
            if (next == '\n') {
                break;
            }
            if (line.size() > LONGEST_FIRST_MESSAGE) {
                throw new IOException("The host's first message is longer than " + LONGEST_FIRST_MESSAGE + " bytes.");
            }
        }
        return line.toByteArray();
    }

    private static boolean isModern(String message) throws IOException {
        return Json.MAPPER.readValue(message, Object.class) instanceof Map<?, ?> request
                && request.get("params") instanceof Map<?, ?> params
                && params.get("_meta") instanceof Map<?, ?> meta
                && meta.containsKey(MetaKeys.PROTOCOL_VERSION);
    }
}
