package dev.belay.langchain4j;

import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.ResultValidator;
import dev.belay.Verdict;
import dev.belay.internal.Primitives;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.agent.AgentTask;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.service.TypeUtils;
import dev.langchain4j.service.output.ServiceOutputParser;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one method's final answer must pass. Immutable. */
final class AnswerChecks {
    private static final Logger LOG = LoggerFactory.getLogger(AnswerChecks.class);
    private static final ServiceOutputParser PARSER = new ServiceOutputParser();
    private static final Verdict MALFORMED = Verdict.invalid(
            "It could not be read in the required format. Use exactly that format, and add nothing else.");

    private final String subject;
    private final Type parsedAs;
    private final List<Check> checks;
    private final boolean repairsFormat;

    /** One check of the answers of one type. */
    record Check(Class<?> type, BiFunction<Object, AgentTask, Verdict> verdict) {}

    /**
     * Picks the checks that can apply to a method.
     *
     * @param repairsFormat whether an answer that cannot be parsed is sent back
     */
    AnswerChecks(String subject, Type parsedAs, List<Check> all, boolean repairsFormat) {
        this.subject = subject;
        this.parsedAs = parsedAs;
        this.checks =
                all.stream().filter(check -> canHold(parsedAs, check.type())).toList();
        this.repairsFormat = repairsFormat;
    }

    private static boolean canHold(Type declared, Class<?> checked) {
        Class<?> raw = Primitives.boxed(TypeUtils.getRawClass(declared));
        return checked.isAssignableFrom(raw)
                || raw.isAssignableFrom(checked)
                || (Collection.class.isAssignableFrom(raw)
                        && canHold(TypeUtils.resolveFirstGenericParameterType(declared), checked));
    }

    static <A> Check validating(Class<A> type, ResultValidator<? super A> validator) {
        Objects.requireNonNull(validator, "validator");
        return new Check(type, (answer, task) -> validator.validate(type.cast(answer)));
    }

    static <A> Check claiming(
            Class<A> type, Function<? super A, ? extends @Nullable Collection<String>> operationIds, Belay belay) {
        Objects.requireNonNull(operationIds, "operationIds");
        return new Check(type, (answer, task) -> {
            Collection<String> claimed = operationIds.apply(type.cast(answer));
            List<String> unconfirmed = claimed == null
                    ? List.of()
                    : claimed.stream()
                            .filter(id -> id != null && !isConfirmed(id, task, belay))
                            .toList();
            return unconfirmed.isEmpty()
                    ? Verdict.valid()
                    : Verdict.invalid(
                            "It reports these operations as done, but they are not confirmed: " + unconfirmed);
        });
    }

    /** An earlier turn's operation may be named, but another conversation's only if this task was told of it. */
    private static boolean isConfirmed(String id, AgentTask task, Belay belay) {
        return task.report().confirms(id)
                || belay.operations()
                        .get(id)
                        .filter(operation -> operation.effect() == Effect.APPLIED
                                && operation.caller().equals(task.caller()))
                        .isPresent();
    }

    boolean uses(Check check) {
        return checks.contains(check);
    }

    boolean hasApplicationChecks() {
        return !checks.isEmpty();
    }

    /** Whether an answer can be refused, and so must not be streamed first. */
    boolean canRefuse() {
        return repairsFormat || hasApplicationChecks();
    }

    /** Parses the model's answer as LangChain4j is about to, and judges it. */
    Verdict read(ChatResponse response, AgentTask task) {
        if (!canRefuse()) {
            return Verdict.valid();
        }
        Object answer;
        try {
            answer = PARSER.parse(response, parsedAs);
        } catch (RuntimeException e) {
            ExceptionLog.log("The model's answer could not be parsed", e);
            return repairsFormat ? announce(MALFORMED, task) : Verdict.valid();
        }
        if (answer == null && parsedAs != String.class) {
            return repairsFormat ? announce(MALFORMED, task) : Verdict.valid();
        }
        return announce(firstFault(answer == null ? "" : answer, task), task);
    }

    /** Judges a value that is about to be returned. */
    Verdict judge(Object returned, AgentTask task) {
        Object content = Answers.content(returned);
        Verdict verdict = content == null ? Verdict.valid() : firstFault(content, task);
        return verdict.kind() == Verdict.Kind.VALID ? verdict : announce(verdict, task);
    }

    /** A verdict that ends the task outranks one that would only ask again. */
    private Verdict firstFault(Object answer, AgentTask task) {
        Verdict found = Verdict.valid();
        for (Check check : checks) {
            Collection<?> values =
                    answer instanceof Collection<?> elements && !check.type().isInstance(answer)
                            ? elements
                            : List.of(answer);
            for (Object value : values) {
                Verdict verdict = check.type().isInstance(value) ? apply(check, value, task) : Verdict.valid();
                if (verdict.kind() != Verdict.Kind.VALID && verdict.kind() != Verdict.Kind.INVALID) {
                    return verdict;
                }
                found = found.kind() == Verdict.Kind.VALID ? verdict : found;
            }
        }
        return found;
    }

    private static Verdict apply(Check check, Object value, AgentTask task) {
        try {
            return Objects.requireNonNull(check.verdict().apply(value, task));
        } catch (RuntimeException e) {
            ExceptionLog.warn(LOG, "A check of an answer failed, so the answer counts as invalid", e);
            return Verdict.invalid("It could not be checked. Make sure that it is complete.");
        }
    }

    private Verdict announce(Verdict verdict, AgentTask task) {
        task.emit(new BelayEvent.Validated(subject, BelayEvent.Validated.Part.ANSWER, verdict.failureClass()));
        return verdict;
    }
}
