package dev.belay.langchain4j;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.TaskReport;
import dev.belay.Verdict;
import dev.langchain4j.guardrail.OutputGuardrailException;
import dev.langchain4j.service.output.OutputParsingException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Why a turn ends without the model's answer.
 *
 * @param explanation for the developer; metadata only
 */
record Stop(
        Kind kind,
        FailureClass reason,
        String explanation,
        @Nullable Throwable cause,
        @Nullable Verdict verdict,
        @Nullable Duration retryAfter) {

    enum Kind {
        /** Belay's decision. A text answer is the notice. */
        DECIDED,
        /** The model failed. A text answer is the notice, if a side effect was dispatched. */
        MODEL_FAILED,
        /** As {@link #MODEL_FAILED}, and the explanation says more than the provider's exception does. */
        NOTE_REFUSED,
        /** Something else threw, such as a guardrail or a memory store. It is never swallowed. */
        THROWN
    }

    static Stop outOfBudget(String what) {
        return new Stop(Kind.DECIDED, FailureClass.BUDGET_EXHAUSTED, "The task ran out of " + what, null, null, null);
    }

    static Stop by(FailureClass reason) {
        return reason == FailureClass.BUDGET_EXHAUSTED
                ? outOfBudget("its budget")
                : new Stop(Kind.MODEL_FAILED, reason, "The task was stopped", null, null, null);
    }

    static Stop rejected(Verdict verdict) {
        FailureClass reason = verdict.failureClass().orElseThrow();
        return new Stop(Kind.DECIDED, reason, "The answer failed validation", null, verdict, null);
    }

    static Stop unseenShortfall() {
        String explanation = "A side effect was not carried out, and an answer that is not text cannot say so."
                + " Catch this exception and read answer(), or handle the report with onReport(...)";
        return new Stop(Kind.DECIDED, FailureClass.INVALID_OUTPUT, explanation, null, null, null);
    }

    static Stop modelFailed(Kind kind, Failure failure, String explanation, @Nullable Throwable cause) {
        return new Stop(
                kind,
                failure.failureClass(),
                explanation,
                cause,
                null,
                failure.retryAfter().orElse(null));
    }

    static Stop thrown(Throwable error) {
        FailureClass reason = error instanceof OutputGuardrailException || error instanceof OutputParsingException
                ? FailureClass.INVALID_OUTPUT
                : FailureClass.UNCLASSIFIED;
        return new Stop(
                Kind.THROWN, reason, "The invocation threw " + error.getClass().getName(), error, null, null);
    }

    boolean allowsNotice(boolean dispatched) {
        return kind == Kind.DECIDED || (dispatched && kind != Kind.THROWN);
    }

    /** With nothing dispatched, the application gets the exception that it would have got without Belay. */
    Throwable toThrow(boolean dispatched, TaskReport report) {
        boolean asItIs = cause instanceof Error
                || (cause instanceof RuntimeException && !dispatched && kind != Kind.NOTE_REFUSED);
        return asItIs ? Objects.requireNonNull(cause) : new TaskFailedException(this, report);
    }
}
