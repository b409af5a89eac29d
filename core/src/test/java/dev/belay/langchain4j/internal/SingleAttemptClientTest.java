package dev.belay.langchain4j.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SingleAttemptClientTest {
    private static final Duration LONG = Duration.ofMinutes(1);

    private final HttpClient client = SingleAttemptClient.withOwnExecutor(HttpClient.newBuilder());
    private final CompletableFuture<Void> release = new CompletableFuture<>();
    private HttpServer server;
    private HttpRequest request;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, -1);
            }
        });
        server.start();
        request = HttpRequest.newBuilder(
                        URI.create("http://localhost:" + server.getAddress().getPort()))
                .build();
    }

    @AfterEach
    void stop() {
        release.complete(null);
        server.stop(0);
    }

    @Test
    void aReaderThatBlocksHoldsUpNoOtherRequest() {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        BodyHandler<Void> stuck = response -> {
            entered.complete(null);
            release.join();
            return BodySubscribers.discarding();
        };

        CompletableFuture<?> held =
                CompletableFuture.completedFuture(request).thenComposeAsync(slow -> client.sendAsync(slow, stuck));
        entered.join();

        assertThat(client.sendAsync(request, BodyHandlers.discarding())).succeedsWithin(LONG);
        assertThat(held).isNotDone();
    }
}
