package dev.belay.langchain4j;

import dev.belay.ToolFailure;
import dev.belay.langchain4j.internal.SingleAttemptClient;
import dev.langchain4j.exception.NonRetriableException;
import dev.langchain4j.http.client.HttpClientBuilder;
import dev.langchain4j.http.client.jdk.JdkHttpClient;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.http.HttpClient;
import java.util.Objects;
import java.util.function.Function;

/**
 * An HTTP client for a model's builder that makes Belay the only one to retry, and lets it read {@code Retry-After}.
 *
 * <pre>{@code
 * OpenAiChatModel.builder().httpClientBuilder(BelayHttpClient.builder()) ...
 * }</pre>
 *
 * <p>LangChain4j's clients drop the headers of an error response, and try three times by default. With this client every
 * failure is a {@link NonRetriableException}, whatever {@code maxRetries} is. Its cause is {@link ToolFailure#http} or
 * the I/O error. A model built with it does not retry outside Belay either.
 *
 * <p>It needs {@code langchain4j-http-client-jdk}, which the providers' modules bring. A builder is not thread-safe;
 * the client that it builds is.
 */
public final class BelayHttpClient {
    private BelayHttpClient() {}

    /**
     * On the JDK's HTTP client, with its defaults, except that the replies to a blocking model are read on the client's one
     * network thread. If TLS must wait for the network, as for a revocation check, use {@link #builder(HttpClient.Builder)}.
     */
    public static HttpClientBuilder builder() {
        return wrap(HttpClient.newBuilder(), SingleAttemptClient::withOwnExecutor);
    }

    /** On a JDK client with the application's own proxy, TLS or executor. */
    public static HttpClientBuilder builder(HttpClient.Builder jdk) {
        return wrap(Objects.requireNonNull(jdk, "jdk"), SingleAttemptClient::of);
    }

    private static HttpClientBuilder wrap(HttpClient.Builder jdk, Function<HttpClient.Builder, HttpClient> build) {
        // LangChain4j takes only a builder, and calls nothing on it but connectTimeout and build.
        InvocationHandler wrapping = (proxy, method, arguments) ->
                method.getName().equals("build") ? build.apply(jdk) : method.invoke(jdk, arguments);
        Class<?>[] types = {HttpClient.Builder.class};
        return JdkHttpClient.builder().httpClientBuilder((HttpClient.Builder)
                Proxy.newProxyInstance(BelayHttpClient.class.getClassLoader(), types, wrapping));
    }
}
