package dev.belay.langchain4j.internal;

import dev.belay.ToolFailure;
import dev.langchain4j.exception.NonRetriableException;
import java.io.IOException;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** Sits under LangChain4j's JDK client, the last place where an error response still has its headers. */
public final class SingleAttemptClient extends HttpClient {
    private final HttpClient client;
    private final AtomicBoolean usedAsynchronously;

    private SingleAttemptClient(HttpClient client, AtomicBoolean usedAsynchronously) {
        this.client = client;
        this.usedAsynchronously = usedAsynchronously;
    }

    public static HttpClient of(HttpClient.Builder jdk) {
        return new SingleAttemptClient(jdk.build(), new AtomicBoolean());
    }

    /**
     * The JDK's network thread hands each step of a reply to a pool, which costs more than the step. A blocking request only
     * collects bytes, so its steps stay on that thread. An asynchronous one may run the application's code, which could hold
     * up every other request, so the first of those brings the pool back.
     */
    public static HttpClient withOwnExecutor(HttpClient.Builder jdk) {
        AtomicBoolean usedAsynchronously = new AtomicBoolean();
        Executor pool = Executors.newCachedThreadPool(work -> {
            // Like the JDK's own, it inherits no thread-locals and does not keep the JVM alive.
            Thread thread = new Thread(null, work, "belay-http", 0, false);
            thread.setDaemon(true);
            return thread;
        });
        jdk.executor(step -> {
            if (usedAsynchronously.get()) {
                pool.execute(step);
            } else {
                step.run();
            }
        });
        return new SingleAttemptClient(jdk.build(), usedAsynchronously);
    }

    @Override
    public <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> body) throws InterruptedException {
        Exchange<T> exchange = new Exchange<>(body);
        try {
            return exchange.checked(client.send(withoutUpgrade(request), exchange));
        } catch (IOException e) {
            throw unanswered(e);
        }
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, HttpResponse.BodyHandler<T> body) {
        return sendAsync(request, body, null);
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(
            HttpRequest request,
            HttpResponse.BodyHandler<T> body,
            HttpResponse.@Nullable PushPromiseHandler<T> pushes) {
        usedAsynchronously.set(true);
        Exchange<T> exchange = new Exchange<>(body);
        // The JDK aborts the request when a future derived from its own is cancelled.
        return client.sendAsync(withoutUpgrade(request), exchange, pushes).handle((response, error) -> {
            if (error != null) {
                throw unanswered(error instanceof CompletionException ? error.getCause() : error);
            }
            return exchange.checked(response);
        });
    }

    /** Local model servers choke on an offer of HTTP/2 without TLS. LangChain4j avoids it only on a client of its own. */
    private static HttpRequest withoutUpgrade(HttpRequest request) {
        return "http".equalsIgnoreCase(request.uri().getScheme())
                ? HttpRequest.newBuilder(request, (name, value) -> true)
                        .version(Version.HTTP_1_1)
                        .build()
                : request;
    }

    private static NonRetriableException unanswered(@Nullable Throwable error) {
        return new NonRetriableException("The model's server did not answer", error);
    }

    /** Reads an error's body as text, and any other as the caller asked. */
    private static final class Exchange<T> implements HttpResponse.BodyHandler<T> {
        private final HttpResponse.BodyHandler<T> success;
        private volatile @Nullable String errorBody;

        Exchange(HttpResponse.BodyHandler<T> success) {
            this.success = success;
        }

        @Override
        public HttpResponse.BodySubscriber<T> apply(HttpResponse.ResponseInfo response) {
            if (response.statusCode() / 100 == 2) {
                return success.apply(response);
            }
            return HttpResponse.BodySubscribers.mapping(
                    HttpResponse.BodyHandlers.ofString().apply(response), text -> {
                        errorBody = text;
                        return null;
                    });
        }

        HttpResponse<T> checked(HttpResponse<T> response) {
            int status = response.statusCode();
            if (status / 100 == 2) {
                return response;
            }
            // As with LangChain4j's own exceptions, the body is what tells a developer what is wrong.
            throw new NonRetriableException(
                    "HTTP " + status + ": " + errorBody,
                    ToolFailure.http(status, response.headers().map(), errorBody));
        }
    }

    @Override
    public Optional<CookieHandler> cookieHandler() {
        return client.cookieHandler();
    }

    @Override
    public Optional<Duration> connectTimeout() {
        return client.connectTimeout();
    }

    @Override
    public Redirect followRedirects() {
        return client.followRedirects();
    }

    @Override
    public Optional<ProxySelector> proxy() {
        return client.proxy();
    }

    @Override
    public SSLContext sslContext() {
        return client.sslContext();
    }

    @Override
    public SSLParameters sslParameters() {
        return client.sslParameters();
    }

    @Override
    public Optional<Authenticator> authenticator() {
        return client.authenticator();
    }

    @Override
    public Version version() {
        return client.version();
    }

    @Override
    public Optional<Executor> executor() {
        return client.executor();
    }
}
