package dev.belay.internal.failure.response;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.ToolFailure.Response;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what a 4xx says about the request, and leaves out the rest of its body, such as traces and internal ids. */
public final class Explanations {
    /** The first of these that holds text is the summary. */
    private static final List<String> SUMMARY = List.of(
            "/detail",
            "/message",
            "/Message",
            "/error/message",
            "/error_description",
            "/errorMessage",
            "/msg",
            "/title",
            "/error",
            "/errors");

    /** Where services list what is wrong with each field. */
    private static final List<String> LISTS = List.of(
            "/errors", "/error/errors", "/invalid-params", "/violations", "/detail", "/message", "/errorMessages");

    private static final List<String> FIELD = List.of("/pointer", "/field", "/name", "/param", "/source/pointer");
    private static final List<String> PROBLEM =
            List.of("", "/detail", "/message", "/defaultMessage", "/reason", "/msg", "/title", "/code");

    private static final int MOST_PROBLEMS = 10;

    private Explanations() {}

    /** Empty for any other status, and for the statuses whose words are about the application's own credentials. */
    public static Optional<String> of(Response response) {
        if (response.status() / 100 != 4 || response.status() == 401 || response.status() == 407) {
            return Optional.empty();
        }
        JsonNode body = ErrorResponse.parse(response).json();
        Stream<String> parts = body.isMissingNode()
                ? plainText(response).stream()
                : Stream.concat(firstText(body, SUMMARY).stream(), problems(body));
        return Optional.of(parts.distinct().collect(Collectors.joining("\n"))).filter(text -> !text.isBlank());
    }

    private static Optional<String> plainText(Response response) {
        return response.header("Content-Type")
                .filter(type -> type.toLowerCase(Locale.ROOT).startsWith("text/plain"))
                .map(type -> response.body().strip());
    }

    private static Stream<String> problems(JsonNode body) {
        return LISTS.stream()
                .map(body::at)
                .flatMap(list -> list.isObject()
                        ? list.propertyStream().flatMap(each -> problemsOf(each.getKey(), each.getValue()))
                        : list.valueStream().flatMap(each -> problemsOf(fieldOf(each), each)))
                .limit(MOST_PROBLEMS);
    }

    private static Stream<String> problemsOf(String field, JsonNode problems) {
        return (problems.isArray() ? problems.valueStream() : Stream.of(problems))
                .flatMap(problem -> firstText(problem, PROBLEM).stream())
                .map(text -> field.isEmpty() ? text : field + ": " + text);
    }

    /** FastAPI gives the path to a field as a list. */
    private static String fieldOf(JsonNode problem) {
        return firstText(problem, FIELD)
                .orElseGet(() ->
                        problem.path("loc").valueStream().map(JsonNode::asText).collect(Collectors.joining(".")));
    }

    private static Optional<String> firstText(JsonNode node, List<String> pointers) {
        return pointers.stream()
                .map(node::at)
                .filter(value -> value.isTextual() && !value.asText().isBlank())
                .map(JsonNode::asText)
                .findFirst();
    }
}
