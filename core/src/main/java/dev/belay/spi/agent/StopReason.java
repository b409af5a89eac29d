package dev.belay.spi.agent;

import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Verdict;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Why a turn ends without the model's answer.
 *
 * @param explanation for the developer; metadata only
 */
record StopReason(
        Kind kind,
        FailureClass failureClass,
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

    static StopReason outOfBudget(String what) {
        return new StopReason(
                Kind.DECIDED, FailureClass.BUDGET_EXHAUSTED, "The task ran out of " + what, null, null, null);
    }

    static StopReason by(FailureClass reason) {
        return reason == FailureClass.BUDGET_EXHAUSTED
                ? outOfBudget("its budget")
                : new StopReason(Kind.MODEL_FAILED, reason, "The task was stopped", null, null, null);
    }

    static StopReason rejected(Verdict verdict) {
        FailureClass reason = verdict.failureClass().orElseThrow();
        return new StopReason(Kind.DECIDED, reason, "The answer failed validation", null, verdict, null);
    }

    static StopReason unseenShortfall() {
        String explanation = "A side effect was not carried out, and an answer that is not text cannot say so."
                + " Catch this exception and read answer(), or handle the report with onReport(...)";
        return new StopReason(Kind.DECIDED, FailureClass.INVALID_OUTPUT, explanation, null, null, null);
    }

    static StopReason modelFailed(Kind kind, Failure failure, String explanation, @Nullable Throwable cause) {
        return new StopReason(
                kind,
                failure.failureClass(),
                explanation,
                cause,
                null,
                failure.retryAfter().orElse(null));
    }

    static StopReason thrown(Throwable error, FailureClass reason) {
        return new StopReason(
                Kind.THROWN, reason, "The invocation threw " + error.getClass().getName(), error, null, null);
    }

    boolean allowsNotice(boolean dispatched) {
        return kind == Kind.DECIDED || (dispatched && kind != Kind.THROWN);
    }

    /** With nothing dispatched, the application gets the exception that it would have got without Belay. */
    boolean passesCauseOn(boolean dispatched) {
        return cause instanceof Error
                || (cause instanceof RuntimeException && !dispatched && kind != Kind.NOTE_REFUSED);
    }
}
