package dev.belay.internal.failure;

import dev.belay.ErrorResult;
import dev.belay.ToolFailure;
import dev.belay.internal.RejectionTypes;
import java.util.Optional;

/** Tells the developer which declaration would have settled an unknown effect. Names classes, never messages. */
final class Advice {
    private Advice() {}

    static String unrecognised(Throwable error) {
        String opening = error instanceof ErrorResult
                ? "The tool returned an error."
                : "No classifier recognises " + name(error) + ".";
        return opening
                + rejectOn(error)
                        .orElse(" rejectOn cannot name it. Where nothing has changed, throw ToolFailure.rejected(text)"
                                + " or an exception of your own instead.")
                + " If its meaning varies, register a FailureClassifier.";
    }

    /** For a read, where nothing is in doubt but the model has been told no reason. */
    static String unexplained(Throwable error) {
        return declarable(error)
                .map(name ->
                        "If it is an answer, such as \"not found\", declare @ReadOnly(rejectOn = " + name + ".class).")
                .orElse("If it is an answer, such as \"not found\", throw ToolFailure.rejected(text) instead.");
    }

    /** For a transactional tool, where likewise only the reason is missing. */
    static String inTransaction(Throwable error) {
        return "No classifier recognises " + name(error) + ", so the model is told no reason. To give it one, "
                + declarable(error)
                        .map(name -> "declare @SideEffect(rejectOn = " + name + ".class).")
                        .orElse("throw ToolFailure.rejected(text) instead.");
    }

    /** The line to add; empty if the type cannot be declared. */
    private static Optional<String> rejectOn(Throwable error) {
        return declarable(error)
                .map(name -> " If that happens only before any change, declare @SideEffect(rejectOn = " + name
                        + ".class), or .withRejectOn(" + name + ".class) on a ToolEffect, or .rejectOn(" + name
                        + ".class) on the builder for all tools.");
    }

    private static Optional<String> declarable(Throwable error) {
        Class<? extends Throwable> type = error instanceof ErrorResult ? ErrorResult.class : error.getClass();
        return error instanceof ToolFailure || !RejectionTypes.allows(type)
                ? Optional.empty()
                : Optional.ofNullable(type.getCanonicalName());
    }

    static String outage(Throwable error) {
        return (error instanceof ErrorResult ? "The error that the tool returned" : name(error))
                + " tells of a timeout, a lost connection or a server error, so it is no refusal, whatever rejectOn"
                + " says. If the tool knows that nothing changed, it can throw ToolFailure.rejected(text).";
    }

    static String inDoubt(Throwable error) {
        return name(error) + " does not show whether the change was made. @Idempotent allows a replay"
                + " if the service de-duplicates by key.";
    }

    /** Of what was not applied, only a refusal can be declared: a connection that failed cannot. */
    static String notSingleChange(Throwable error, boolean isRefusal) {
        return name(error) + " shows that one request was refused, but the tool may have made other changes. If it"
                + " sends one request, with the client's retries off, declare @SideEffect(singleChange = true)."
                + (isRefusal ? rejectOn(error).orElse("") : "");
    }

    static String severalRequests(Throwable error, int requests) {
        return name(error) + " speaks only for the last of " + requests + " requests. Turn the client's own retries"
                + " off and declare @SideEffect(singleChange = true).";
    }

    static String uncountedStripeRequests(Throwable error) {
        return name(error) + " may answer a resend, which stripe-java's default transport makes even with its retries"
                + " off. Give it a transport that calls Attempt.requestSent, or send the attempt's key and declare"
                + " @Idempotent.";
    }

    static String wrapped(Throwable error) {
        return name(error) + " has a ToolFailure as its cause, but the code that caught that may have gone on to make a"
                + " change. If it did not, let the ToolFailure through unwrapped.";
    }

    static String classifierSkipped(Throwable error) {
        return name(error) + " looks like a refusal, but a FailureClassifier that might have said otherwise threw or"
                + " could not be loaded. Fix the one that the log names.";
    }

    private static String name(Throwable error) {
        String name = error.getClass().getName();
        return error instanceof ToolFailure own
                ? name
                        + own.response()
                                .map(response -> " (HTTP " + response.status() + ")")
                                .orElse("")
                : name;
    }
}
