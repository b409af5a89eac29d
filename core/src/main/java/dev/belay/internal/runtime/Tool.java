package dev.belay.internal.runtime;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.BelayEvent;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Verdict;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.failure.Diagnosis;
import dev.belay.internal.ledger.StoredOperation;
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
record Tool(ToolDefinition definition, ToolBinder binder, Target target, List<ResultCheck<?>> checks) {
    private static final Logger LOG = LoggerFactory.getLogger(Tool.class);

    private static final Pattern ERROR_TEXT =
            Pattern.compile("[\\s\\p{Z}\\p{Cf}]*+error\\h*+:", Pattern.CASE_INSENSITIVE);
    private static final int LONGEST_ERROR_TEXT = 16_000;

    String name() {
        return definition.name();
    }

    ToolEffect effect() {
        return definition.effect();
    }

    boolean isNatural() {
        return effect().kind() == ToolEffect.Kind.NATURAL;
    }

    /** Whether an operation's stored arguments were written for the parameters that this tool has now. */
    boolean canBind(StoredOperation operation) {
        return operation.intent().signature().equals(binder.signature());
    }

    /** One entry into the tool with these arguments. */
    Job job(Arguments arguments, Events events) {
        return new Job(
                attempt -> definition.invoker().invoke(arguments.values(), attempt),
                result -> effect().isReadOnly() ? accept(result, events) : acceptUnlessError(result, arguments, events),
                effect().isReadOnly(),
                // A read's rejection is not stored, and goes only to the caller who sent the values.
                effect().isReadOnly() ? UnaryOperator.identity() : arguments::maskedIn);
    }

    /** Tools written for LangChain4j often return their errors. Such text does not say whether anything was changed. */
    private Result acceptUnlessError(@Nullable Object result, Arguments arguments, Events events) {
        String text = textOf(result);
        if (text == null || !ERROR_TEXT.matcher(text).lookingAt()) {
            return accept(result, events);
        }
        // The checks that keep a result from the model keep its error text back too.
        String output = checked(result).output();
        String shown = output == null || !output.toLowerCase(Locale.ROOT).contains("error")
                ? null
                : cut(arguments.maskedIn(text.strip()));
        String advice =
                "The tool returned text that opens with 'Error:'. If it changed nothing, throw ToolFailure.rejected(text) instead.";
        return new Result.Failed(
                new Diagnosis(Failure.unknown(FailureClass.UNCLASSIFIED), shown, 1, advice), null, false);
    }

    private static String cut(String text) {
        return text.substring(0, Math.min(text.length(), LONGEST_ERROR_TEXT));
    }

    private static @Nullable String textOf(@Nullable Object result) {
        if (result instanceof Optional<?> optional) {
            return textOf(optional.orElse(null));
        }
        if (result instanceof JsonNode node) {
            return node.textValue();
        }
        return result instanceof CharSequence text ? text.toString() : null;
    }

    /** Validates and serialises a result. Whatever is wrong with it, the tool did return. */
    Result.Returned accept(@Nullable Object result, Events events) {
        Result.Returned returned = checked(result);
        events.emit(() -> new BelayEvent.Validated(
                name(), BelayEvent.Validated.Part.RESULT, returned.verdict().failureClass()));
        return returned;
    }

    private Result.Returned checked(@Nullable Object result) {
        try {
            String output = binder.writeResult(result);
            for (ResultCheck<?> check : checks) {
                Verdict verdict = result == null ? Verdict.valid() : check.apply(result);
                if (verdict.kind() != Verdict.Kind.VALID) {
                    return Result.Returned.invalid(verdict);
                }
            }
            return Result.Returned.valid(result, output);
        } catch (InvalidValue e) {
            ExceptionLog.warn(LOG, "The result of " + name() + " is invalid", e);
            return Result.Returned.invalid(Verdict.invalid(String.valueOf(e.getMessage())));
        } catch (Throwable e) {
            ExceptionLog.warn(LOG, "A result validator of " + name() + " threw", e);
            return Result.Returned.invalid(Verdict.invalid("The result could not be validated."));
        }
    }
}
