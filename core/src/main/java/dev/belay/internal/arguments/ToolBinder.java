package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.shape.InputCheck;
import dev.belay.internal.arguments.shape.ObjectShape;
import dev.belay.internal.arguments.shape.Place;
import dev.belay.internal.arguments.shape.Problems;
import dev.belay.internal.arguments.validation.ToolConstraints;
import dev.belay.internal.arguments.validation.Violation;
import dev.belay.spi.Invocation;
import dev.belay.spi.ToolDefinition;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns one tool's arguments into validated Java values, and its results into JSON. Whatever the input is, and whatever
 * the application's constructors and validators do, the only thing thrown is {@link InvalidValue}. Thread-safe.
 */
public final class ToolBinder {
    private static final Invocation NO_INVOCATION = new Invocation("", null);

    private final ToolDefinition tool;
    private final Parameters parameters;
    private final @Nullable ToolConstraints constraints;
    private final ResultCodec results;
    private final String signature;

    ToolBinder(ToolDefinition tool, Parameters parameters, @Nullable ToolConstraints constraints, ResultCodec results) {
        this.tool = tool;
        this.parameters = parameters;
        this.constraints = constraints;
        this.results = results;
        this.signature = parameters.signature();
    }

    /** The tool as it is offered: with the schema that this binder holds calls to. */
    public ToolDefinition definition() {
        return tool.withSchema(parameters.schema());
    }

    /** Binds and validates what a model sent. */
    public Arguments bind(@Nullable String json, Invocation invocation) throws InvalidValue {
        try {
            Invocation converted = convert(invocation);
            // A side effect needs the clean tree in any case, for the ledger.
            if (json != null && tool.effect().isReadOnly()) {
                @Nullable Object[] values = parameters.bindIfClean(json, converted);
                if (values != null) {
                    Arguments arguments =
                            new Arguments(tool.name(), parameters, () -> cleanTree(json), converted, values);
                    Problems problems = new Problems();
                    check(arguments, problems);
                    // Only the tree shows which of the refused values could have been left out.
                    if (problems.isEmpty()) {
                        return arguments;
                    }
                }
            }
            InputCheck input = parameters.newInputCheck();
            return accept(input.arguments(json), converted, input);
        } catch (Throwable e) {
            throw asInvalid(e);
        }
    }

    /** Binds and validates JSON that was made from stored arguments, such as an approver's edit or an undo's share of them. */
    public Arguments bindRevised(String json, Invocation invocation) throws InvalidValue {
        try {
            InputCheck input = parameters.newInputCheck().revisingStored();
            return accept(input.arguments(json), convert(invocation), input);
        } catch (Throwable e) {
            throw asInvalid(e);
        }
    }

    /**
     * Binds and validates Java values, one for each parameter that a model would send. The tool gets copies, made as they
     * would be from the ledger.
     */
    public Arguments bind(@Nullable Object[] typedArguments, Invocation invocation) throws InvalidValue {
        try {
            InputCheck input = parameters.newInputCheck();
            Arguments arguments =
                    accept(parameters.describe(typedArguments, input.problems), convert(invocation), input);
            TypedCopies.requireUnchanged(parameters.slots(), typedArguments, arguments);
            return arguments;
        } catch (Throwable e) {
            throw asInvalid(e);
        }
    }

    /** Binds what {@link Arguments#stored()} gave, with no validation and no limits. */
    public Arguments restore(String stored) throws InvalidValue {
        try {
            JsonNode form = Json.read(stored);
            Optional<MemoryIdParameter> memoryId = parameters.memoryId();
            Invocation invocation = memoryId.isEmpty()
                    ? NO_INVOCATION
                    : new Invocation(memoryId.get().restore(form), null);
            JsonNode clean = form.isArray() ? form.path(0) : form;
            if (!clean.isObject()) {
                throw new InvalidValue("The stored arguments are not a JSON object.", null);
            }
            Problems problems = new Problems();
            Arguments arguments = new Arguments(tool.name(), parameters, clean, invocation, problems);
            InvalidValue.throwIfAny(problems);
            prepareForLedger(arguments, new Problems());
            return arguments;
        } catch (Throwable e) {
            throw asInvalid(e);
        }
    }

    /** Checks restored arguments against the constraints as they are now. */
    public void validate(Arguments arguments) throws InvalidValue {
        Problems problems = new Problems();
        check(arguments, problems);
        InvalidValue.throwIfAny(problems);
    }

    /** A hash of the parameters' names and types, and of which are required. */
    public String signature() {
        return signature;
    }

    /** The parameters that a caller sends. */
    public List<ParameterSpec> specs() {
        return parameters.specs();
    }

    /** The parameters that a caller sends, as the properties of one object. */
    public ObjectShape shape() {
        return parameters.shape();
    }

    /** One parameter's value as it would be stored. */
    public JsonNode clean(String parameter, JsonNode sent) throws InvalidValue {
        InputCheck input = parameters.newInputCheck();
        JsonNode clean = parameters.shape().property(parameter).shape().accept(sent, Place.ARGUMENTS, input);
        InvalidValue.throwIfAny(input.problems);
        return clean;
    }

    /** The label that this tool's operation key has with the values of another tool's call, such as its undo's. */
    public String keyLabelFor(Arguments other) {
        return ArgumentIdentity.keyLabel(parameters, other.clean());
    }

    /** That key itself; empty if the values do not fit it. */
    public Optional<ArgumentIdentity> keyFor(Arguments other) {
        return ArgumentIdentity.ofKey(tool.name(), parameters, other.clean());
    }

    /** Whether any part of the arguments is JSON that is passed on as it is. */
    public boolean takesRawJson() {
        return parameters.takesRawJson();
    }

    /** Validates a result and gives its JSON, with sensitive values masked. */
    public String writeResult(@Nullable Object result) throws InvalidValue {
        return results.write(result);
    }

    /** Reads what {@link #writeResult} gave. A value that was masked comes back as the mask or as nothing. */
    public @Nullable Object readResult(String json) throws InvalidValue {
        return results.read(json);
    }

    /**
     * The value of one parameter.
     *
     * @throws IllegalArgumentException if the tool has no parameter of that name
     */
    public @Nullable Object valueOf(Arguments arguments, String name) {
        return arguments.values()[parameters.indexOf(name)];
    }

    private JsonNode cleanTree(String accepted) {
        InputCheck input = parameters.newInputCheck();
        return parameters.root().accept(input.arguments(accepted), Place.ARGUMENTS, input);
    }

    private Invocation convert(Invocation given) throws InvalidValue {
        Optional<MemoryIdParameter> memoryId = parameters.memoryId();
        return memoryId.isEmpty()
                ? given
                : new Invocation(memoryId.get().convert(given.memoryId()), given.parameters());
    }

    private Arguments accept(JsonNode sent, Invocation invocation, InputCheck input) throws InvalidValue, IOException {
        Problems problems = input.problems;
        InvalidValue.throwIfAny(problems);
        JsonNode clean = parameters.root().accept(sent, Place.ARGUMENTS, input);

        if (problems.isFull()) {
            InvalidValue.throwIfAny(problems);
        }
        // The usable values are still bound and validated, so that one reply lists every problem.
        JsonNode cleaned = problems.isEmpty()
                ? tool.cleaner().map(cleaner -> cleaner.apply(clean)).orElse(clean)
                : clean;
        Arguments arguments = new Arguments(tool.name(), parameters, cleaned, invocation, problems);
        arguments.keepUncleaned(clean);
        check(arguments, problems);
        prepareForLedger(arguments, problems);
        InvalidValue.throwIfAny(problems);
        return arguments;
    }

    private void check(Arguments arguments, Problems problems) {
        boolean whole = problems.isEmpty();
        try {
            List<Violation> violations = constraints == null ? List.of() : constraints.brokenBy(arguments.values());
            List<Place> unusable = violations.isEmpty() ? List.of() : problems.places();
            for (Violation violation : violations) {
                if (unusable.stream().noneMatch(violation::followsFrom)) {
                    problems.add(violation.place(), violation.rule());
                }
            }
            if (whole && tool.check().isPresent()) {
                tool.check().get().apply(arguments.clean()).forEach(rule -> problems.add(Place.ARGUMENTS, rule));
            }
        } catch (Throwable e) {
            if (whole) {
                problems.add(Place.ARGUMENTS, "could not be validated, because a validator failed", e);
            }
        }
    }

    /** Does now whatever could fail later, when a side effect is being recorded. */
    private void prepareForLedger(Arguments arguments, Problems problems) throws InvalidValue, IOException {
        if (!tool.effect().isReadOnly() && problems.isEmpty()) {
            arguments.identify(problems);
            arguments.store();
        }
    }

    private static InvalidValue asInvalid(Throwable failure) {
        return failure instanceof InvalidValue invalid
                ? invalid
                : new InvalidValue("The arguments could not be read.", failure);
    }
}
