package dev.belay.springai;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A service on loopback that applies every request that it gets, and can lose its reply. */
final class Bank implements AutoCloseable {
    private static final HttpClient CLIENT = HttpClient.newHttpClient();

    final List<String> applied = new CopyOnWriteArrayList<>();
    volatile boolean losesReplies;

    private final HttpServer server;

    Bank() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", exchange -> {
            applied.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
            if (!losesReplies) {
                exchange.sendResponseHeaders(204, -1);
            }
            exchange.close();
        });
        server.start();
    }

    String post(String request) throws IOException, InterruptedException {
        URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        CLIENT.send(
                HttpRequest.newBuilder(uri)
                        .POST(HttpRequest.BodyPublishers.ofString(request))
                        .build(),
                HttpResponse.BodyHandlers.discarding());
        return "receipt-" + applied.size();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
