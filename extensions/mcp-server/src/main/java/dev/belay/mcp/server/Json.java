package dev.belay.mcp.server;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator.ValidationResponse;

/** How the SDK is to treat JSON. */
final class Json {
    /** The SDK's own mapper rounds an amount through a double. */
    static final McpJsonMapper MAPPER =
            new JacksonMcpJsonMapper(new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS));

    /** Belay validates arguments. The SDK would refuse some that Belay reads, such as a number in quotes. */
    static final JsonSchemaValidator NO_VALIDATION = (schema, value) -> ValidationResponse.asValid("");

    private Json() {}
}
