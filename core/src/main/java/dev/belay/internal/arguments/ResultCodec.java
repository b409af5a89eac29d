package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.belay.internal.arguments.json.Jackson3Check;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.json.Secrets;
import dev.belay.internal.arguments.json.WrittenTypes;
import dev.belay.internal.arguments.shape.Problems;
import dev.belay.internal.arguments.validation.ToolConstraints;
import dev.belay.spi.ToolDefinition;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Validates one tool's results and turns them into JSON and back. Thread-safe. */
final class ResultCodec {
    private static final Logger LOG = LoggerFactory.getLogger(ResultCodec.class);

    private final @Nullable ToolConstraints constraints;
    private final ObjectMapper mapper;
    private final JavaType type;
    private final boolean isVoid;
    private final boolean isSensitive;
    private final boolean isStored;

    /** Made for the first result, because Jackson is slow to study a type and start-up learns nothing from that. */
    private volatile @Nullable ObjectWriter declared;

    ResultCodec(
            ToolDefinition tool,
            List<Method> declarations,
            ObjectMapper mapper,
            @Nullable ToolConstraints constraints) {
        this.constraints = constraints;
        this.mapper = mapper;
        this.type = mapper.constructType(tool.resultType());
        this.isVoid = type.hasRawClass(void.class) || type.hasRawClass(Void.class);
        this.isSensitive = declarations.stream().anyMatch(Secrets::isMarked);
        this.isStored = !tool.effect().isReadOnly();
        if (!isSensitive) {
            WrittenTypes.of(type, mapper.getSerializationConfig()).forEach(Jackson3Check::refuseIn);
        }
    }

    String write(@Nullable Object result) throws InvalidValue {
        validate(result);
        if (result == null || isVoid) {
            return "null";
        }
        try {
            String json = isSensitive
                    ? mapper.writeValueAsString(Secrets.MASK)
                    : writerFor(result).writeValueAsString(result);
            return isStored ? Json.storable(json) : json;
        } catch (Throwable e) {
            if ((e instanceof JsonMappingException ? e.getCause() : e)
                    instanceof Jackson3Check.Unsupported unsupported) {
                LOG.warn("A tool's result cannot be written: {}", unsupported.getMessage());
            }
            throw new InvalidValue("The tool's result could not be written as JSON.", e);
        }
    }

    private void validate(@Nullable Object result) throws InvalidValue {
        if (constraints == null || !constraints.coversResult()) {
            return;
        }
        Problems problems = new Problems();
        try {
            constraints.brokenByResult(result).forEach(broken -> problems.add(broken.place(), broken.rule()));
        } catch (Throwable e) {
            throw new InvalidValue("The tool's result could not be validated.", e);
        }
        InvalidValue.throwIfAny("The tool's result is invalid:", problems);
    }

    /** Only the declared type shows that a value is one of a sealed type's. An open type would hide a subclass's properties. */
    private ObjectWriter writerFor(Object result) {
        if (type.hasRawClass(result.getClass())) {
            return declaredWriter();
        }
        // Start-up checked only the declared class, and its writer would not look at the value's own.
        Jackson3Check.refuseIn(result.getClass());
        return type.hasContentType() || type.getRawClass().isSealed() ? declaredWriter() : mapper.writer();
    }

    private ObjectWriter declaredWriter() {
        ObjectWriter writer = declared;
        if (writer == null) {
            // Not writerFor(type), which would write only what a list's declared element type has.
            writer = mapper.writer().forType(type);
            declared = writer;
        }
        return writer;
    }

    @Nullable
    Object read(String json) throws InvalidValue {
        try {
            return isVoid ? null : mapper.readValue(json, type);
        } catch (Throwable e) {
            throw new InvalidValue("The stored result could not be read as the tool's result type.", e);
        }
    }
}
