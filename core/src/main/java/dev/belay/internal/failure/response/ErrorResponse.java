package dev.belay.internal.failure.response;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.belay.ToolFailure.Response;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A response whose body has been parsed. A body that is too long counts as empty.
 *
 * @param json a missing node unless the body is JSON
 * @param awsCode AWS's error code without its namespace, address and "Exception"; empty if there is none
 */
public record ErrorResponse(Response http, JsonNode json, String awsCode) {
    public static final String AWS_CODE_HEADER = "x-amzn-ErrorType";

    private static final int LONGEST = 2 * 1024 * 1024;
    private static final ObjectReader JSON = new ObjectMapper().reader();

    // One element is all that is needed, and no XML parser then meets an untrusted document's entities.
    private static final Pattern XML_CODE = Pattern.compile("<Code>\\s{0,40}([\\w.]{1,100})\\s{0,40}</Code>");

    static ErrorResponse parse(Response response) {
        String body = response.body();
        String text = body.length() > LONGEST ? "" : body.substring(body.startsWith("\uFEFF") ? 1 : 0);
        JsonNode json = json(text);
        String code = response.header(AWS_CODE_HEADER)
                .filter(value -> !value.isEmpty())
                .orElseGet(() -> text.stripLeading().startsWith("<") ? xmlCode(text) : string(json, "/__type"))
                .split(":", 2)[0];
        return new ErrorResponse(
                response, json, code.substring(code.indexOf('#') + 1).replaceFirst("Exception$", ""));
    }

    private static JsonNode json(String text) {
        try {
            JsonNode json = JSON.readTree(text);
            // Gemini's streaming endpoint wraps its error in an array.
            return json.isArray() ? json.path(0) : json;
        } catch (JsonProcessingException notJson) {
            return MissingNode.getInstance();
        }
    }

    private static String xmlCode(String text) {
        Matcher code = XML_CODE.matcher(text);
        return code.find() ? code.group(1) : "";
    }

    /** The string at a JSON pointer; empty if there is anything else there. */
    String string(String pointer) {
        return string(json, pointer);
    }

    private static String string(JsonNode json, String pointer) {
        return Objects.toString(json.at(pointer).textValue(), "");
    }

    /** The details of one type in a {@code google.rpc.Status}. */
    Stream<JsonNode> googleDetails(String type) {
        return json.at("/error/details")
                .valueStream()
                .filter(detail -> detail.path("@type").asText().endsWith(type));
    }
}
