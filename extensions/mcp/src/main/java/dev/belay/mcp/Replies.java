package dev.belay.mcp;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;

/** Reads the reply to a {@code tools/call}. */
final class Replies {
    private static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private Replies() {}

    /** The text of a successful result. Anything else is thrown. */
    static String text(String tool, JsonNode reply) {
        if (reply.hasNonNull("error")) {
            throw ServerErrors.of(
                    tool,
                    reply.at("/error/code").asInt(),
                    reply.at("/error/message").asText());
        }
        JsonNode result = reply.path("result");
        if (!result.path("content").isArray() && !result.hasNonNull("structuredContent")) {
            throw new IllegalStateException("The server's reply is neither a tool's result nor an error");
        }
        List<String> parts = new ArrayList<>();
        result.path("content").forEach(block -> parts.add(textOf(block)));
        // The transport has rounded the decimals in structured content, so its copy in the text is the better one.
        JsonNode structured = result.path("structuredContent");
        if (result.hasNonNull("structuredContent")
                && !onlyWraps(structured, parts)
                && parts.stream().noneMatch(part -> spells(part, structured))) {
            parts.add(structured.toString());
        }
        String text = String.join("\n", parts);
        if (result.path("isError").asBoolean()) {
            throw ServerErrors.ofResult(tool, text);
        }
        return text;
    }

    private static String textOf(JsonNode block) {
        return switch (block.path("type").asText()) {
            case "text" -> block.path("text").asText();
            case "resource" -> block.at("/resource/text").asText("(binary content left out)");
            case "resource_link" -> block.path("uri").asText();
            default -> "(binary content left out)";
        };
    }

    /** A tool that returns plain text also sends it as the one property of an object, which would double its tokens. */
    private static boolean onlyWraps(JsonNode structured, List<String> parts) {
        return structured.size() == 1 && structured.valueStream().allMatch(value -> parts.contains(value.textValue()));
    }

    private static boolean spells(String text, JsonNode value) {
        try {
            return JSON.readTree(text).equals(value);
        } catch (JsonProcessingException prose) {
            return false;
        }
    }
}
