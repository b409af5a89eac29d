package dev.belay;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How a tool says what went wrong. Its message never holds a rejection's text or a response's body, so it is safe to
 * log. Attach the exception behind it with {@link #initCause}; apart from that it is immutable.
 */
public final class ToolFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    // A deserialised copy proves nothing, and is read as an unrecognised exception.
    private final transient @Nullable Failure failure;
    private final transient @Nullable String rejection;
    private final transient @Nullable Response response;

    private ToolFailure(
            String message, @Nullable Failure failure, @Nullable String rejection, @Nullable Response response) {
        super(message);
        this.failure = failure;
        this.rejection = rejection;
        this.response = response;
    }

    /**
     * A business rule refused the call, and this attempt changed nothing. Belay believes that, so do not throw it after
     * a change.
     *
     * @param reason shown to the model, such as "Return R1 is closed"
     */
    public static ToolFailure rejected(String reason) {
        Objects.requireNonNull(reason, "reason");
        return new ToolFailure("Rejected by the tool", Failure.notApplied(FailureClass.REJECTED), reason, null);
    }

    /**
     * A service answered with an error, which the classifiers will read. The model sees none of it, unless
     * {@code explainRefusalsOf} names the dependency. A refusal shows
     * that nothing was applied only on a {@code singleChange} tool.
     *
     * @param headers as the client gives them; null counts as none
     * @param body null counts as empty
     */
    public static ToolFailure http(int status, @Nullable Map<String, List<String>> headers, @Nullable String body) {
        Response response = new Response(status, headers == null ? Map.of() : headers, body == null ? "" : body);
        return new ToolFailure("HTTP " + status, null, null, response);
    }

    /** The tool has classified the failure itself. Belay believes it, and asks no classifier. */
    public static ToolFailure of(Failure failure) {
        return new ToolFailure(failure.failureClass() + ", " + failure.effect(), failure, null, null);
    }

    /** What the tool said that the failure means; empty for {@link #http}. */
    public Optional<Failure> failure() {
        return Optional.ofNullable(failure);
    }

    /** The text given to {@link #rejected}. */
    public Optional<String> rejection() {
        return Optional.ofNullable(rejection);
    }

    /** The response given to {@link #http}. */
    public Optional<Response> response() {
        return Optional.ofNullable(response);
    }

    /**
     * An HTTP response. Immutable.
     *
     * @param status the status code
     * @param headers looked up without regard to case
     * @param body the service's own words, so untrusted
     */
    public record Response(int status, Map<String, List<String>> headers, String body) {
        public Response {
            Objects.requireNonNull(body, "body");
            Map<String, List<String>> merged = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            headers.forEach((name, values) -> {
                // HttpURLConnection files the status line under a null name.
                if (name != null && values != null) {
                    List<String> all = merged.computeIfAbsent(name, unused -> new ArrayList<>());
                    values.stream().filter(Objects::nonNull).map(String::strip).forEach(all::add);
                }
            });
            merged.replaceAll((name, values) -> List.copyOf(values));
            headers = Collections.unmodifiableMap(merged);
        }

        /** Every value of a header; empty if there is none. */
        public List<String> headers(String name) {
            return headers.getOrDefault(name, List.of());
        }

        /** The first value of a header. */
        public Optional<String> header(String name) {
            return headers(name).stream().findFirst();
        }

        /** Leaves out the headers and the body, so that a response is safe to log. */
        @Override
        public String toString() {
            return "Response[" + status + "]";
        }
    }
}
