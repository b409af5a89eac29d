package dev.belay.internal.failure.client;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.Failure;
import dev.belay.FailureContext;
import dev.belay.ToolFailure;
import dev.belay.ToolFailure.Response;
import dev.belay.internal.Foreign;
import dev.belay.internal.failure.response.ErrorResponse;
import dev.belay.internal.failure.response.HttpErrors;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.HttpRetryException;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the response in the exception that an HTTP client or an SDK throws for an error status. */
public final class HttpClients {
    private static final String STRIPE = "com.stripe.exception.";
    private static final String AWS = "software.amazon.awssdk.core.exception.";
    private static final String GOOGLE = "com.google.api.client.http.HttpResponseException";
    private static final Pattern URL = Pattern.compile("https?://");
    private static final Pattern URL_CONNECTION =
            Pattern.compile("Server returned HTTP response code: (\\d{3}) for URL");

    /** One client's exception, and how to get the response from it. */
    private record Row(String exception, Function<Foreign, Optional<Response>> response) {}

    private static final List<Row> CLIENTS = List.of(
            new Row(
                    "org.springframework.web.client.RestClientResponseException",
                    getters("getStatusCode.value", "getResponseHeaders", "getResponseBodyAsByteArray")),
            new Row(
                    "org.springframework.web.reactive.function.client.WebClientResponseException",
                    getters("getStatusCode.value", "getHeaders", "getResponseBodyAsByteArray")),
            new Row(
                    "org.apache.hc.client5.http.HttpResponseException",
                    getters("getStatusCode", "", "getContentBytes")),
            new Row("org.apache.http.client.HttpResponseException", getters("getStatusCode", "", "getContentBytes")),
            new Row("feign.FeignException", HttpClients::feign),
            new Row(
                    "retrofit2.HttpException",
                    // Peeking leaves the body for the application to read.
                    getters("code", "response.headers.toMultimap", "response.errorBody.source.peek.readUtf8")),
            new Row(GOOGLE, getters("getStatusCode", "getHeaders", "getContent")),
            new Row(STRIPE + "StripeException", HttpClients::stripe),
            new Row("com.openai.errors.OpenAIServiceException", HttpClients::modelSdk),
            new Row("com.anthropic.errors.AnthropicServiceException", HttpClients::modelSdk),
            new Row(AWS + "SdkServiceException", HttpClients::aws));

    /** An application throws these itself too, often in place of a cause that knows more. */
    private static final List<Row> FRAMEWORKS = List.of(
            new Row("org.springframework.web.ErrorResponseException", HttpClients::springStatus),
            new Row("jakarta.ws.rs.WebApplicationException", HttpClients::jaxRs),
            new Row("javax.ws.rs.WebApplicationException", HttpClients::jaxRs));

    /** These keep no headers. An {@code HttpException}'s message is the body, and a streamed error keeps only its type. */
    private static final List<Row> LANGCHAIN4J = List.of(
            new Row(
                    "dev.langchain4j.model.anthropic.internal.api.AnthropicStreamingException",
                    error -> Optional.of(new Response(
                            200, Map.of(), envelope(error.call("type").text(), "")))),
            new Row(
                    "dev.langchain4j.exception.HttpException",
                    error -> response(
                            error.call("statusCode"),
                            Map.of(),
                            error.call("getMessage").text())));

    private HttpClients() {}

    public static Optional<Failure> classify(Throwable link, FailureContext context) {
        return receivedIn(link).map(response -> HttpErrors.classify(response, context));
    }

    public static Optional<Failure> classifyFramework(Throwable link, FailureContext context) {
        return find(FRAMEWORKS, link).map(response -> HttpErrors.classify(response, context));
    }

    /** The response that this exception holds, its causes aside, whether a service sent it or the application made it. */
    public static Optional<Response> responseIn(Throwable link) {
        return receivedIn(link).or(() -> find(FRAMEWORKS, link));
    }

    /** The response, if this is a client's own exception for it. */
    public static Optional<Response> receivedIn(Throwable link) {
        return link instanceof ToolFailure own
                ? own.response()
                : find(CLIENTS, link)
                        .or(() -> urlConnectionStatus(link).map(status -> new Response(status, Map.of(), "")));
    }

    public static Optional<Failure> classifyLangChain4j(Throwable link, FailureContext context) {
        return find(LANGCHAIN4J, link).map(response -> HttpErrors.classify(response, context));
    }

    /** How many requests the AWS SDK or Google's client says that it sent; 0 if it does not say. */
    public static int requestsSent(Throwable error) {
        return Stream.concat(
                        causesOfType(error, AWS + "SdkException").map(link -> link.call("numAttempts")),
                        causesOfType(error, GOOGLE).map(link -> link.call("getAttemptCount")))
                .flatMap(count -> count.as(Integer.class).stream())
                .reduce(0, Math::max);
    }

    /**
     * stripe-java's own transport resends a dropped request whatever its settings. Stripe answers the second send with
     * the first one's result, unless it throttles it before it has looked at the key.
     */
    public static boolean stripeMayHaveThrottledAResend(Throwable error) {
        return causesOfType(error, STRIPE + "StripeException")
                .anyMatch(link -> link.call("getStatusCode").text().equals("429"));
    }

    private static Stream<Foreign> causesOfType(Throwable error, String type) {
        return Causes.all(error).stream().map(Foreign::new).filter(link -> link.is(type));
    }

    private static Optional<Response> find(List<Row> table, Throwable link) {
        Foreign error = new Foreign(link);
        return table.stream()
                .filter(row -> error.is(row.exception()))
                .findFirst()
                .flatMap(row -> row.response().apply(error));
    }

    /** Takes the methods that lead to each part, joined by dots. An empty text means that the client drops that part. */
    private static Function<Foreign, Optional<Response>> getters(String status, String headers, String body) {
        return error -> response(error.path(status), headers(error.path(headers)), text(error.path(body)));
    }

    /** What Feign would retry is wrapped, and the cause has the whole response or the I/O error. */
    private static Optional<Response> feign(Foreign error) {
        return error.is("feign.RetryableException") && error.call("getCause").value() != null
                ? Optional.empty()
                : getters("status", "responseHeaders", "contentUTF8").apply(error);
    }

    private static Optional<Response> springStatus(Foreign error) {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        body.put("detail", error.path("getBody.getDetail").text());
        return response(error.path("getStatusCode.value"), headers(error.call("getHeaders")), body.toString());
    }

    /** Buffering lets the entity be read more than once. Both calls fail on a response that the application built. */
    private static Optional<Response> jaxRs(Foreign error) {
        Foreign response = error.call("getResponse");
        response.call("bufferEntity");
        return response(
                response.call("getStatus"),
                headers(response.call("getStringHeaders")),
                text(response.call("readEntity", String.class)));
    }

    /** The body is rebuilt from the exception, which loses its response when it is serialised or made in a test. */
    private static Optional<Response> stripe(Foreign error) {
        String type = error.is(STRIPE + "CardException")
                ? "card_error"
                : error.is(STRIPE + "IdempotencyException") ? "idempotency_error" : "";
        return response(
                error.call("getStatusCode"),
                headers(error.path("getStripeError.getLastResponse.headers.map")),
                envelope(type, error.call("getCode").text()));
    }

    /** OpenAI's and Anthropic's own SDKs. They keep the body as a tree of their own, so it is rebuilt from its parts. */
    private static Optional<Response> modelSdk(Foreign error) {
        Foreign received = error.call("headers");
        Map<String, List<String>> headers = new HashMap<>();
        for (Object name : received.call("names").as(Collection.class).orElse(List.of())) {
            Collection<?> values =
                    received.call("values", name).as(Collection.class).orElse(List.of());
            headers.put(name.toString(), values.stream().map(String::valueOf).toList());
        }
        String type = error.path("type.get").text()
                + error.path("errorType.get.asString").text();
        return response(
                error.call("statusCode"),
                headers,
                envelope(type, error.path("code.get").text()));
    }

    private static Optional<Response> aws(Foreign error) {
        Foreign details = error.call("awsErrorDetails");
        Map<String, List<String>> headers = headers(details.path("sdkHttpResponse.headers"));
        // The SDK has already found the code, in protocols such as CBOR too.
        headers.putIfAbsent(
                ErrorResponse.AWS_CODE_HEADER, List.of(details.call("errorCode").text()));
        return response(error.call("statusCode"), headers, text(details.path("rawResponse.asByteArray")));
    }

    /** Its exceptions hold only the URL for a 404 or 410, a number for a 401 or redirect while streaming, else words. */
    private static Optional<Integer> urlConnectionStatus(Throwable link) {
        if (link instanceof HttpRetryException unrepeatable) {
            return Optional.of(unrepeatable.responseCode());
        }
        if (link instanceof FileNotFoundException
                && URL.matcher(String.valueOf(link.getMessage())).lookingAt()) {
            return Optional.of(404);
        }
        Matcher status =
                URL_CONNECTION.matcher(link.getClass() == IOException.class ? String.valueOf(link.getMessage()) : "");
        return status.lookingAt() ? Optional.of(Integer.parseInt(status.group(1))) : Optional.empty();
    }

    /** Empty if there is no status; SDKs give 0 for a failure that had no response. */
    private static Optional<Response> response(Foreign status, Map<String, List<String>> headers, String body) {
        return status.as(Integer.class).filter(code -> code > 0).map(code -> new Response(code, headers, body));
    }

    /** Copies a map of names to values, or Spring 7's headers, which have a map's {@code forEach} but are no map. */
    private static Map<String, List<String>> headers(Foreign source) {
        Map<String, List<String>> headers = new HashMap<>();
        source.call("forEach", (BiConsumer<String, @Nullable Object>) (name, value) -> {
            Stream<?> values = value instanceof Collection<?> many ? many.stream() : Stream.ofNullable(value);
            headers.put(name, values.map(String::valueOf).toList());
        });
        return headers;
    }

    private static String text(Foreign body) {
        return body.as(byte[].class)
                .map(bytes -> new String(bytes, StandardCharsets.UTF_8))
                .or(() -> body.as(String.class))
                .orElse("");
    }

    private static String envelope(String type, String code) {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        body.putObject("error").put("type", type).put("code", code);
        return body.toString();
    }
}
