package dev.belay.spi.agent;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.Verdict;
import dev.belay.internal.Primitives;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.agent.AnswerType.Kind;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one turn's final answer must pass. Thread-safe. */
final class AnswerChecks {
    private static final Logger LOG = LoggerFactory.getLogger(AnswerChecks.class);
    private static final Verdict MALFORMED = Verdict.invalid(
            "It could not be read in the required format. Use exactly that format, and add nothing else.");

    private final AnswerType type;
    private final List<Check> checks;
    private final AgentTask task;
    private final boolean repairsFormat;

    /** One check of the answers of one type. */
    record Check(Class<?> type, BiFunction<Object, AgentTask, Verdict> verdict) {
        boolean appliesTo(AnswerType answer) {
            return (answer.kind() == Kind.TEXT || answer.kind() == Kind.STRUCTURED)
                    && canBeIn(TypeFactory.defaultInstance().constructType(answer.type()));
        }

        private boolean canBeIn(JavaType declared) {
            Class<?> raw = Primitives.boxed(declared.getRawClass());
            return type.isAssignableFrom(raw)
                    || raw.isAssignableFrom(type)
                    || (declared.isCollectionLikeType() && canBeIn(declared.getContentType()));
        }
    }

    AnswerChecks(AnswerType type, List<Check> all, AgentTask task) {
        this.type = type;
        this.task = task;
        checks = all.isEmpty()
                ? all
                : all.stream().filter(check -> check.appliesTo(type)).toList();
        // A guardrail may be there to mend the format.
        repairsFormat = type.kind() == Kind.STRUCTURED && !type.mayBeRewritten();
    }

    static Verdict confirm(@Nullable Collection<String> claimed, AgentTask task, Belay belay) {
        List<String> unconfirmed = claimed == null
                ? List.of()
                : claimed.stream()
                        .filter(id -> id != null && !isConfirmed(id, task, belay))
                        .toList();
        return unconfirmed.isEmpty()
                ? Verdict.valid()
                : Verdict.invalid("It reports these operations as done, but they are not confirmed: " + unconfirmed);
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

    boolean hasApplicationChecks() {
        return !checks.isEmpty();
    }

    boolean canRefuse() {
        return repairsFormat || hasApplicationChecks();
    }

    /** Judges the text of the model's reply. */
    Verdict judgeReply(@Nullable String text) {
        if (!canRefuse()) {
            return Verdict.valid();
        }
        Object answer = type.kind() == Kind.TEXT ? Objects.requireNonNullElse(text, "") : parse(text);
        if (answer == null) {
            return repairsFormat ? announce(MALFORMED) : Verdict.valid();
        }
        return announce(firstFault(answer));
    }

    private @Nullable Object parse(@Nullable String text) {
        try {
            return type.parse(text);
        } catch (RuntimeException e) {
            ExceptionLog.log("The model's answer could not be parsed", e);
            return null;
        }
    }

    /** Judges a value that the application's code may have changed since its reply was judged. */
    Verdict judgeRewritten(Object content) {
        Verdict verdict = firstFault(content);
        return verdict.kind() == Verdict.Kind.VALID ? verdict : announce(verdict);
    }

    /** A verdict that ends the task outranks one that would only ask again. */
    private Verdict firstFault(Object answer) {
        Verdict found = Verdict.valid();
        for (Check check : checks) {
            Collection<?> values =
                    answer instanceof Collection<?> elements && !check.type().isInstance(answer)
                            ? elements
                            : List.of(answer);
            for (Object value : values) {
                Verdict verdict = check.type().isInstance(value) ? apply(check, value) : Verdict.valid();
                if (verdict.kind() != Verdict.Kind.VALID && verdict.kind() != Verdict.Kind.INVALID) {
                    return verdict;
                }
                found = found.kind() == Verdict.Kind.VALID ? verdict : found;
            }
        }
        return found;
    }

    private Verdict apply(Check check, Object value) {
        try {
            return Objects.requireNonNull(check.verdict().apply(value, task));
        } catch (RuntimeException e) {
            ExceptionLog.warn(LOG, "A check of an answer failed, so the answer counts as invalid", e);
            return Verdict.invalid("It could not be checked. Make sure that it is complete.");
        }
    }

    private Verdict announce(Verdict verdict) {
        task.emit(new BelayEvent.Validated(type.name(), BelayEvent.Validated.Part.ANSWER, verdict.failureClass()));
        return verdict;
    }
}
