package dev.belay.internal.arguments;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.InputLimits;
import dev.belay.internal.ToolMethods;
import dev.belay.internal.arguments.json.Jackson3Check;
import dev.belay.internal.arguments.json.Mappers;
import dev.belay.internal.arguments.json.WrittenTypes;
import dev.belay.internal.arguments.shape.StrictParser;
import dev.belay.internal.arguments.shape.TextShape;
import dev.belay.internal.arguments.validation.KotlinMetadata;
import dev.belay.internal.arguments.validation.ToolConstraints;
import dev.belay.internal.arguments.validation.Validators;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolParameter;
import jakarta.validation.ValidationException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;

/** Makes each tool's {@link ToolBinder}, and owns what they share. Thread-safe. */
public final class Binders {
    private final StrictParser parser;
    private final ObjectMapper arguments = Mappers.forArguments(TextShape.deserializers());
    private final ObjectMapper results = Mappers.forResults();
    private final Validators validators;

    public Binders(InputLimits limits, Validators validators) {
        this.parser = new StrictParser(limits);
        this.validators = validators;
    }

    /**
     * Prepares everything that does not depend on a call.
     *
     * @throws IllegalArgumentException if the tool's parameters cannot be bound or validated
     */
    public ToolBinder forTool(ToolDefinition tool) {
        try {
            // An annotation counts wherever the method is declared or overridden.
            List<Method> declarations = tool.method()
                    .map(method ->
                            ToolMethods.declarations(tool.target().orElseThrow().getClass(), method))
                    .orElse(List.of());
            declarations.forEach(Jackson3Check::refuseOn);
            declarations.forEach(KotlinMetadata::refuseDefaultArguments);
            storedMemoryIdTypes(tool).forEach(Jackson3Check::refuseIn);
            Parameters parameters = new Parameters(tool, declarations, arguments, parser);
            ToolConstraints constraints = ToolConstraints.of(validators, tool, declarations, parameters.shape());
            return new ToolBinder(
                    tool, parameters, constraints, new ResultCodec(tool, declarations, results, constraints));
        } catch (JsonProcessingException | ValidationException | IllegalArgumentException e) {
            throw new IllegalArgumentException("The tool " + tool.name() + " cannot be used: " + e.getMessage(), e);
        }
    }

    private Stream<Class<?>> storedMemoryIdTypes(ToolDefinition tool) {
        return tool.parameters().stream()
                .filter(parameter -> parameter.source() == ToolParameter.Source.MEMORY_ID
                        && !tool.effect().isReadOnly())
                .map(parameter -> arguments.constructType(parameter.type()))
                .flatMap(type -> WrittenTypes.of(type, arguments.getSerializationConfig()).stream());
    }
}
