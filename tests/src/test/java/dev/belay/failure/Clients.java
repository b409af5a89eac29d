package dev.belay.failure;

import com.google.api.client.http.ByteArrayContent;
import com.google.api.client.http.GenericUrl;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.stripe.Stripe;
import com.stripe.StripeClient;
import com.stripe.exception.StripeException;
import com.stripe.net.LiveStripeResponseGetter;
import com.stripe.net.RequestOptions;
import dev.belay.Attempt;
import dev.belay.ToolFailure;
import feign.Feign;
import feign.RequestLine;
import feign.Retryer;
import jakarta.ws.rs.client.ClientBuilder;
import jakarta.ws.rs.client.Invocation;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.BufferedSink;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.http.impl.client.BasicResponseHandler;
import org.glassfish.jersey.client.ClientConfig;
import org.glassfish.jersey.client.ClientProperties;
import org.glassfish.jersey.client.RequestEntityProcessing;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import retrofit2.Retrofit;
import retrofit2.http.Body;
import retrofit2.http.POST;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;

/** One write through each real client, with the switch that stops its resends and the interceptor that counts them. */
final class Clients {
    static final HttpClient JDK =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final Map<String, AttributeValue> ITEM = Map.of("id", AttributeValue.fromS("1"));

    private Clients() {}

    static String post(URI uri, Duration timeout) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(uri)
                .timeout(timeout)
                .POST(HttpRequest.BodyPublishers.ofString("{}"))
                .build();
        Attempt.current().ifPresent(Attempt::requestSent);
        HttpResponse<String> response = JDK.send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() >= 300) {
            throw ToolFailure.http(response.statusCode(), response.headers().map(), response.body());
        }
        return response.body();
    }

    static HttpURLConnection urlConnection(URI uri, boolean once) throws IOException {
        byte[] body = {'{', '}'};
        HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout(60_000);
        connection.setDoOutput(true);
        if (once) {
            connection.setFixedLengthStreamingMode(body.length);
            connection.setInstanceFollowRedirects(false);
        }
        connection.getOutputStream().write(body);
        return connection;
    }

    static OkHttpClient okHttp(boolean once) {
        OkHttpClient.Builder builder = new OkHttpClient.Builder().proxy(Proxy.NO_PROXY);
        if (once) {
            builder.retryOnConnectionFailure(false).followRedirects(false);
        }
        builder.addNetworkInterceptor(chain -> {
            Attempt.current().ifPresent(Attempt::requestSent);
            return chain.proceed(chain.request());
        });
        return builder.build();
    }

    private static RequestBody body(boolean oneShot) {
        return new RequestBody() {
            @Override
            public MediaType contentType() {
                return MediaType.get("application/json");
            }

            @Override
            public void writeTo(BufferedSink sink) throws IOException {
                sink.writeUtf8("{}");
            }

            @Override
            public boolean isOneShot() {
                return oneShot;
            }
        };
    }

    static String post(OkHttpClient client, URI uri, boolean oneShot) throws IOException {
        try (Response response = client.newCall(new Request.Builder()
                        .url(uri.toString())
                        .post(body(oneShot))
                        .build())
                .execute()) {
            if (!response.isSuccessful()) {
                throw ToolFailure.http(
                        response.code(),
                        response.headers().toMultimap(),
                        response.body().string());
            }
            return response.body().string();
        }
    }

    static String postWithApache(URI uri, boolean once) throws IOException {
        HttpClientBuilder builder = HttpClients.custom();
        if (once) {
            builder.disableAutomaticRetries().disableRedirectHandling();
        }
        builder.addRequestInterceptorLast(
                (request, entity, context) -> Attempt.current().ifPresent(Attempt::requestSent));
        try (CloseableHttpClient client = builder.build()) {
            HttpPost post = new HttpPost(uri);
            post.setEntity(new StringEntity("{}"));
            return client.execute(post, new BasicHttpClientResponseHandler());
        }
    }

    static String postWithApache4(URI uri) throws IOException {
        try (var client = org.apache.http.impl.client.HttpClients.custom()
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .build()) {
            return client.execute(new org.apache.http.client.methods.HttpPost(uri), new BasicResponseHandler());
        }
    }

    static void deleteWithUrlConnection(URI uri, boolean once) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
        connection.setRequestMethod("DELETE");
        if (once) {
            connection.setDoOutput(true);
            connection.setFixedLengthStreamingMode(0);
            connection.setInstanceFollowRedirects(false);
        }
        connection.getInputStream().close();
    }

    static void deleteWithApache4(URI uri, boolean once) throws IOException {
        var builder = org.apache.http.impl.client.HttpClients.custom();
        if (once) {
            builder.disableAutomaticRetries().disableRedirectHandling();
        }
        try (var client = builder.build()) {
            client.execute(new org.apache.http.client.methods.HttpDelete(uri), new BasicResponseHandler());
        }
    }

    interface FeignOrders {
        @RequestLine("POST /orders?key=tulip7")
        String place(String body);

        @RequestLine("DELETE /orders/1")
        void cancel();
    }

    interface RetrofitOrders {
        @POST("/orders")
        CompletableFuture<ResponseBody> place(@Body RequestBody body);
    }

    static FeignOrders feign(URI uri, boolean once) {
        Feign.Builder builder = Feign.builder();
        if (once) {
            builder.retryer(Retryer.NEVER_RETRY)
                    .options(new feign.Request.Options(Duration.ofSeconds(10), Duration.ofMinutes(1), false));
        }
        return builder.target(FeignOrders.class, uri.toString());
    }

    static void postWithRetrofit(URI uri) {
        Retrofit retrofit = new Retrofit.Builder()
                .baseUrl(uri.toString())
                .client(okHttp(true))
                .build();
        retrofit.create(RetrofitOrders.class).place(body(true)).join().close();
    }

    static Invocation.Builder jersey(URI uri, boolean once) {
        ClientConfig config = new ClientConfig();
        if (once) {
            config.property(ClientProperties.REQUEST_ENTITY_PROCESSING, RequestEntityProcessing.CHUNKED)
                    .property(ClientProperties.FOLLOW_REDIRECTS, false);
        }
        // Not closed, since an application's client is still open when its exception is read.
        return ClientBuilder.newClient(config).target(uri).request();
    }

    static com.google.api.client.http.HttpRequest googlePost(URI uri) throws IOException {
        return new NetHttpTransport()
                .createRequestFactory()
                .buildPostRequest(new GenericUrl(uri), ByteArrayContent.fromString("application/json", "{}"));
    }

    static void postWithGoogle(URI uri) throws IOException {
        googlePost(uri)
                .setNumberOfRetries(0)
                .setFollowRedirects(false)
                .execute()
                .disconnect();
    }

    static String postWithReactorNetty(URI uri, Duration timeout) {
        var client = reactor.netty.http.client.HttpClient.newConnection().responseTimeout(timeout);
        return postWithWebClient(uri, new ReactorClientHttpConnector(client));
    }

    static String postWithWebClient(URI uri) {
        return postWithWebClient(uri, new JdkClientHttpConnector(JDK));
    }

    private static String postWithWebClient(URI uri, ClientHttpConnector connector) {
        WebClient client = WebClient.builder().clientConnector(connector).build();
        return client.post()
                .uri(uri)
                .bodyValue("{}")
                .retrieve()
                .bodyToMono(String.class)
                .block();
    }

    static String postWithSpring(URI uri, boolean once) {
        RestClient.Builder builder = RestClient.builder();
        if (once) {
            builder.requestFactory(new JdkClientHttpRequestFactory(JDK));
        }
        builder.requestInterceptor((request, body, execution) -> {
            Attempt.current().ifPresent(Attempt::requestSent);
            return execution.execute(request, body);
        });
        return builder.build().post().uri(uri).body("{}").retrieve().body(String.class);
    }

    static StripeClient stripe(URI uri, boolean once) {
        Stripe.enableTelemetry = false;
        StripeClient.StripeClientBuilder builder = StripeClient.builder()
                .setApiKey("sk_test_dummy")
                .setApiBase(uri.toString())
                .setMaxNetworkRetries(1);
        if (once) {
            builder.setMaxNetworkRetries(0);
        }
        return builder.build();
    }

    static void createCustomerOnce(URI uri) throws StripeException {
        Stripe.enableTelemetry = false;
        StripeClient stripe = new StripeClient(new LiveStripeResponseGetter(new StripeTransport(JDK)));
        stripe.v1()
                .customers()
                .create(RequestOptions.builder()
                        .setApiKey("sk_test_dummy")
                        .setBaseUrl(uri.toString())
                        .build());
    }

    static void putItem(URI uri, boolean once, boolean intercepted) {
        try (DynamoDbClient client = dynamoDb(uri, once, intercepted)) {
            client.putItem(put -> put.tableName("orders").item(ITEM));
        }
    }

    static void transactWrite(URI uri) {
        try (DynamoDbClient client = dynamoDb(uri, true, false)) {
            client.transactWriteItems(write -> write.transactItems(TransactWriteItem.builder()
                    .put(put -> put.tableName("orders").item(ITEM))
                    .build()));
        }
    }

    /** Unless it is told to send once, it tries three times, without the usual pauses. */
    private static DynamoDbClient dynamoDb(URI uri, boolean once, boolean intercepted) {
        RetryStrategy withoutPauses = AwsRetryStrategy.standardRetryStrategy().toBuilder()
                .maxAttempts(3)
                .backoffStrategy(BackoffStrategy.retryImmediately())
                .throttlingBackoffStrategy(BackoffStrategy.retryImmediately())
                .build();
        ClientOverrideConfiguration.Builder overrides = ClientOverrideConfiguration.builder()
                .defaultProfileFile(ProfileFile.aggregator().build())
                .retryStrategy(withoutPauses);
        if (once) {
            overrides.retryStrategy(AwsRetryStrategy.doNotRetry());
        }
        if (intercepted) {
            overrides.addExecutionInterceptor(new ExecutionInterceptor() {
                @Override
                public void beforeTransmission(Context.BeforeTransmission context, ExecutionAttributes attributes) {
                    Attempt.current().ifPresent(Attempt::requestSent);
                }
            });
        }
        return DynamoDbClient.builder()
                .endpointOverride(uri)
                .endpointDiscoveryEnabled(false)
                .region(Region.US_EAST_1)
                .defaultsMode(DefaultsMode.STANDARD)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")))
                .overrideConfiguration(overrides.build())
                .build();
    }
}
