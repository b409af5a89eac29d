package dev.belay.internal.tool;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.ErrorResult;
import dev.belay.Failure;
import dev.belay.Outcome;
import dev.belay.Pending;
import dev.belay.Verdict;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.attempt.Callee;
import dev.belay.internal.attempt.Job;
import dev.belay.internal.operation.Outcomes;
import dev.belay.internal.settings.ResultCheck;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A registered tool, with all that was worked out for it at start-up. */
public record RegisteredTool(ToolDefinition definition, ToolBinder binder, Callee callee, List<ResultCheck<?>> checks) {
    private static final Logger LOG = LoggerFactory.getLogger(RegisteredTool.class);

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

    public boolean returnsPending() {
        return definition
                .method()
                .filter(method -> method.getGenericReturnType().getTypeName().contains(Pending.class.getName() + "<"))
                .isPresent();
    }

    public boolean isNatural() {
        return effect().kind() == ToolEffect.Kind.NATURAL;
    }

    /** One attempt at the tool with these arguments. */
    public Job job(Arguments arguments, Trace trace) {
        return new Job(
                attempt -> definition.invoker().invoke(arguments.values(), attempt),
                result -> acceptUnlessError(result, trace),
                effect().isReadOnly(),
                arguments::maskedIn,
                this::passesChecks);
    }

    private AttemptResult acceptUnlessError(@Nullable Object result, Trace trace) {
        if (result instanceof Pending<?> && !effect().isReadOnly()) {
            return AttemptResult.Returned.valid(result, null);
        }
        throwIfError(result);
        return accept(result, trace);
    }

    /** Checks a result and writes it out now, for an invoker whose transaction or session is about to end. */
    public WrittenResult write(@Nullable Object result) {
        throwIfError(result);
        return new WrittenResult(checked(result));
    }

    /**
     * A read may well find text that opens with "Error:", such as a line of a log. So for a read that is a result,
     * unless {@code rejectOn} says otherwise.
     */
    private void throwIfError(@Nullable Object result) {
        Optional<ReturnedError> error = ReturnedError.in(result);
        if (error.isPresent() && (!effect().isReadOnly() || callee.declared().rejects(error.get()))) {
            throw error.get();
        }
    }

    /**
     * Whether an error's text may be shown. It must pass the result validators too, or a tool could get round them by
     * returning its text as an error.
     */
    private boolean passesChecks(ErrorResult error) {
        if (error instanceof ReturnedError returned) {
            String output = checked(returned.result()).output();
            return output != null && output.toLowerCase(Locale.ROOT).contains("error");
        }
        // A thrown error has only text, so each validator gets that in the form that it takes.
        List<Object> forms = List.of(error.text(), TextNode.valueOf(error.text()));
        try {
            return checks.stream()
                    .flatMap(check -> forms.stream()
                            .filter(check.type()::isInstance)
                            .limit(1)
                            .map(check::apply))
                    .allMatch(verdict -> verdict.kind() == Verdict.Kind.VALID);
        } catch (RuntimeException e) {
            ExceptionLog.warn(LOG, "A result validator of " + name() + " threw", e);
            return false;
        }
    }

    /** Validates and serialises a result. Whatever is wrong with it, the tool did return. */
    public AttemptResult.Returned accept(@Nullable Object result, Trace trace) {
        AttemptResult.Returned returned =
                result instanceof WrittenResult written ? written.returned() : checked(result);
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
