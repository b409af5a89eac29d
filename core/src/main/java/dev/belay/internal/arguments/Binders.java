package dev.belay.internal.arguments;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.InputLimits;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolParameter;
import jakarta.validation.Validation;
import jakarta.validation.ValidationException;
import jakarta.validation.Validator;
import jakarta.validation.ValidatorFactory;
import jakarta.validation.valueextraction.ExtractedValue;
import jakarta.validation.valueextraction.ValueExtractor;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.hibernate.validator.HibernateValidator;
import org.hibernate.validator.HibernateValidatorFactory;
import org.jspecify.annotations.Nullable;

/** Makes each tool's {@link ToolBinder}, and owns what they share. Thread-safe. */
public final class Binders implements AutoCloseable {
    private final Parser parser;
    private final ObjectMapper arguments = Mappers.forArguments();
    private final ObjectMapper results = Mappers.forResults();
    private @Nullable Validator validator;
    private @Nullable ValidatorFactory ownFactory;

    /** Uses the application's validator if there is one, and otherwise starts Hibernate Validator. */
    public Binders(InputLimits limits, @Nullable Validator validator) {
        this.parser = new Parser(limits);
        // Spring's validator is also its factory, and so can be fitted to tools like Belay's own.
        this.validator = validator instanceof ValidatorFactory factory ? forTools(factory) : validator;
    }

    /**
     * Prepares everything that does not depend on a call.
     *
     * @throws IllegalArgumentException if the tool's parameters cannot be bound or validated
     */
    public ToolBinder forTool(ToolDefinition tool) {
        try {
            Members.declarations(tool).forEach(Jackson3::refuseOn);
            storedMemoryIdTypes(tool).forEach(Jackson3::refuseIn);
            Parameters parameters = new Parameters(tool, arguments, parser);
            Constraints constraints = tool.method()
                    .map(method ->
                            new Constraints(validator(), tool.target().orElseThrow(), method, tool, parameters.shape()))
                    .orElse(null);
            return new ToolBinder(tool, parameters, constraints, new Results(tool, results, constraints));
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

    private synchronized Validator validator() {
        if (validator == null) {
            ownFactory = Validation.byProvider(HibernateValidator.class)
                    .providerResolver(() -> List.of(new HibernateValidator()))
                    .configure()
                    .ignoreXmlConfiguration()
                    .messageInterpolator(new PlainMessages())
                    .buildValidatorFactory();
            validator = forTools(ownFactory);
        }
        return validator;
    }

    private static Validator forTools(ValidatorFactory factory) {
        return factory.unwrap(HibernateValidatorFactory.class)
                .usingContext()
                .addValueExtractor(new Awaited())
                .parameterNameProvider(new KeptNames(factory.getParameterNameProvider()))
                .enableTraversableResolverResultCache(false)
                // An interface's method may be the tool while its implementation holds the constraints.
                .allowOverridingMethodAlterParameterConstraint(true)
                .allowParallelMethodsDefineParameterConstraints(true)
                .allowMultipleCascadedValidationOnReturnValues(true)
                .getValidator();
    }

    /** Closes the validator that this started. The application's own is left open. */
    @Override
    public synchronized void close() {
        if (ownFactory != null) {
            ownFactory.close();
        }
    }

    /** Lets a tool that returns a future put constraints on its value. */
    private static final class Awaited implements ValueExtractor<CompletionStage<@ExtractedValue ?>> {
        @Override
        public void extractValues(CompletionStage<?> stage, ValueReceiver receiver) {
            receiver.value(null, stage.toCompletableFuture().getNow(null));
        }
    }
}
