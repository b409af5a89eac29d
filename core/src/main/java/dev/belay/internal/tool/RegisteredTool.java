package dev.belay.internal.tool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Verdict;
import dev.belay.internal.Foreign;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.Callee;
import dev.belay.internal.attempt.Job;
import dev.belay.internal.failure.Diagnosis;
import dev.belay.internal.operation.Outcomes;
import dev.belay.internal.settings.ResultCheck;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A registered tool, with all that was worked out for it at start-up. */
public record RegisteredTool(ToolDefinition definition, ToolBinder binder, Callee callee, List<ResultCheck<?>> checks) {
    private static final Logger LOG = LoggerFactory.getLogger(RegisteredTool.class);

    private static final Pattern ERROR_TEXT =
            Pattern.compile("[\\s\\p{Z}\\p{Cf}]*+error\\h*+:", Pattern.CASE_INSENSITIVE);
    private static final String TEXT_CONTENT = "dev.langchain4j.data.message.TextContent";
    private static final int LONGEST_ERROR_TEXT = 16_000;

    public String name() {
        return definition.name();
    }

    public ToolEffect effect() {
        return definition.effect();
    }

    public int maxAttempts() {
        return callee.policy().maxAttempts();
    }

    /** The outcome of a call that failed with nothing applied. */
    public Outcome.Builder failed(Failure failure) {
        return Outcomes.failed(name(), effect().isReadOnly() ? Effect.NONE : Effect.NOT_APPLIED, failure);
    }

    public boolean isNatural() {
        return effect().kind() == ToolEffect.Kind.NATURAL;
    }

    /** One attempt at the tool with these arguments. */
    public Job job(Arguments arguments, Trace trace) {
        return new Job(
                attempt -> definition.invoker().invoke(arguments.values(), attempt),
                result -> effect().isReadOnly() ? accept(result, trace) : acceptUnlessError(result, arguments, trace),
                effect().isReadOnly(),
                // A read's rejection is not stored, and goes only to the caller who sent the values.
                effect().isReadOnly() ? UnaryOperator.identity() : arguments::maskedIn);
    }

    /** Tools written for LangChain4j often return their errors. Such text does not say whether anything was changed. */
    private AttemptResult acceptUnlessError(@Nullable Object result, Arguments arguments, Trace trace) {
        String text = textOf(result);
        if (text == null || !ERROR_TEXT.matcher(text).lookingAt()) {
            return accept(result, trace);
        }
        // The checks that keep a result from the model keep its error text back too.
        String output = checked(result).output();
        String shown = output == null || !output.toLowerCase(Locale.ROOT).contains("error")
                ? null
                : cut(arguments.maskedIn(text.strip()));
        String advice =
                "The tool returned text that opens with 'Error:'. If it changed nothing, throw ToolFailure.rejected(text) instead.";
        return new AttemptResult.Failed(
                new Diagnosis(Failure.unknown(FailureClass.UNCLASSIFIED), shown, 1, advice), null, false);
    }

    private static String cut(String text) {
        return text.substring(0, Math.min(text.length(), LONGEST_ERROR_TEXT));
    }

    private static @Nullable String textOf(@Nullable Object result) {
        if (result instanceof Optional<?> optional) {
            return textOf(optional.orElse(null));
        }
        if (result instanceof List<?> parts && !parts.isEmpty() && new Foreign(parts.get(0)).is(TEXT_CONTENT)) {
            return textOf(parts.get(0));
        }
        if (new Foreign(result).is(TEXT_CONTENT)) {
            return new Foreign(result).call("text").text();
        }
        if (result instanceof JsonNode node) {
            return node.textValue();
        }
        return result instanceof CharSequence text ? text.toString() : null;
    }

    /** Validates and serialises a result. Whatever is wrong with it, the tool did return. */
    public AttemptResult.Returned accept(@Nullable Object result, Trace trace) {
        AttemptResult.Returned returned = checked(result);
        trace.emit(() -> new BelayEvent.Validated(
                name(), BelayEvent.Validated.Part.RESULT, returned.verdict().failureClass()));
        return returned;
    }

    private AttemptResult.Returned checked(@Nullable Object result) {
        try {
            String output = binder.writeResult(result);
            for (ResultCheck<?> check : checks) {
                Verdict verdict = result == null ? Verdict.valid() : check.apply(result);
                if (verdict.kind() != Verdict.Kind.VALID) {
                    return AttemptResult.Returned.invalid(verdict);
                }
            }
            return AttemptResult.Returned.valid(result, output);
        } catch (InvalidValue e) {
            ExceptionLog.warn(LOG, "The result of " + name() + " is invalid", e);
            return AttemptResult.Returned.invalid(Verdict.invalid(String.valueOf(e.getMessage())));
        } catch (Throwable e) {
            ExceptionLog.warn(LOG, "A result validator of " + name() + " threw", e);
            return AttemptResult.Returned.invalid(Verdict.invalid("The result could not be validated."));
        }
    }
}
