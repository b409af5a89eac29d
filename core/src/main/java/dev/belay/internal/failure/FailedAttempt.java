package dev.belay.internal.failure;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureClassifier;
import dev.belay.FailureContext;
import dev.belay.ToolFailure;
import dev.belay.internal.failure.client.Causes;
import dev.belay.internal.failure.client.HttpClients;
import dev.belay.internal.failure.response.Explanations;
import dev.belay.spi.ExceptionLog;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one attempt's exception: whose answer counts, how far it is trusted, and what the model may be told. */
final class FailedAttempt {
    private static final Logger LOG = LoggerFactory.getLogger(Classifiers.class);

    static final Failure UNCLASSIFIED = Failure.unknown(FailureClass.UNCLASSIFIED);

    private final Throwable error;
    private final List<Throwable> carried;
    private final Throwable thrown;
    private final FailureContext context;
    private final FailureContext builtInContext;
    private final FailureSettings declared;
    private final boolean counted;
    private final int requests;

    FailedAttempt(Throwable error, FailureContext context, FailureSettings declared, int number, int reportedRequests) {
        this.error = error;
        this.context = context;
        this.declared = declared;
        carried = Causes.carried(error);
        thrown = carried.get(carried.size() - 1);
        counted = reportedRequests > 0;
        requests = Math.max(Math.max(1, reportedRequests), HttpClients.requestsSent(error));
        // The first request under a key cannot collide with an earlier one, so its conflict is an ordinary one.
        boolean keyIsNew = number == 1 && requests == 1 && declared.singleChange();
        builtInContext =
                keyIsNew ? new FailureContext(context.clock(), context.tool(), context.dependency(), false) : context;
    }

    /** Asks the tool itself, the application's classifiers, {@code rejectOn} and the built-in rules, in that order. */
    Diagnosis diagnose(List<FailureClassifier> classifiers, boolean someFailedToLoad) {
        if (thrown instanceof ToolFailure own && own.failure().isPresent()) {
            return believed(own.rejection()
                    .map(own.failure().get()::withMessage)
                    .orElse(own.failure().get()));
        }
        boolean skipped = someFailedToLoad;
        for (FailureClassifier classifier : classifiers) {
            try {
                Optional<Failure> answer = BuiltInClassifier.first(carried, List.of(classifier), context);
                if (answer.isPresent()) {
                    return believed(answer.get());
                }
            } catch (Throwable broken) {
                skipped = true;
                ExceptionLog.warn(
                        LOG, "Skipped the classifier " + classifier.getClass().getName() + ", which threw", broken);
            }
        }
        Optional<Failure> builtIn =
                BuiltInClassifier.INSTANCE.classify(error, builtInContext).map(found -> found.withMessage(null));
        // A read changes nothing, so an error that was written for the model needs no declaration there.
        boolean isRefusal = declared.rejects(thrown)
                || (declared.readOnly() && ModelText.in(thrown).isPresent());
        if (isRefusal && !showsOutage() && !mayAnswerAResend()) {
            // A throttle or a lost race passes with time, whatever type it has.
            Failure refusal = builtIn.filter(Failure::retryable)
                    .orElseGet(() -> Failure.notApplied(FailureClass.REJECTED).withMessage(textOfRefusal()));
            return skipped ? inDoubt(refusal, Advice.classifierSkipped(thrown)) : believed(refusal);
        }
        if (builtIn.isPresent()) {
            boolean contradicted = isRefusal && !builtIn.get().retryable() && showsOutage();
            return contradicted
                    ? inDoubt(builtIn.get(), Advice.outage(thrown))
                    : trustedAsFarAsDeclared(builtIn.get(), skipped);
        }
        if (declared.readOnly()) {
            // A read's answer may only seem to tell of an outage, as "No article is titled 'Timeout'" does.
            return inDoubt(UNCLASSIFIED.withMessage(isRefusal ? textOfRefusal() : null), Advice.unexplained(thrown));
        }
        return inDoubt(UNCLASSIFIED, showsOutage() ? Advice.outage(thrown) : Advice.unrecognised(thrown));
    }

    private Diagnosis trustedAsFarAsDeclared(Failure failure, boolean skipped) {
        if (requests > 1) {
            return inDoubt(failure, Advice.severalRequests(thrown, requests));
        } else if (failure.effect() == Effect.UNKNOWN) {
            return believed(failure);
        } else if (skipped) {
            return inDoubt(failure, Advice.classifierSkipped(thrown)); // it may have existed to overrule this answer
        } else if (wrapsToolFailure()) {
            return inDoubt(failure, Advice.wrapped(thrown));
        } else if (!declared.singleChange()) {
            return inDoubt(failure, Advice.notSingleChange(thrown, !showsOutage()));
        } else if (!counted && HttpClients.stripeMayHaveThrottledAResend(error)) {
            return inDoubt(failure, Advice.uncountedStripeRequests(thrown));
        }
        return believed(failure);
    }

    private boolean showsOutage() {
        return Outages.isAmongCauses(error, builtInContext) || Outages.isMentioned(thrown);
    }

    /** A service's refusal of a request that was sent again says nothing about the first send. */
    private boolean mayAnswerAResend() {
        return (requests > 1 && response().isPresent())
                || (!counted && HttpClients.stripeMayHaveThrottledAResend(error));
    }

    /** A wrapped {@code ToolFailure} was true when it was thrown, but the code that caught it may have made a change since. */
    private boolean wrapsToolFailure() {
        return Causes.all(error).stream()
                .anyMatch(
                        link -> link instanceof ToolFailure own && own.failure().isPresent());
    }

    private Diagnosis believed(Failure failure) {
        return diagnosis(failure, failure.effect() == Effect.UNKNOWN ? Advice.inDoubt(thrown) : null);
    }

    private Diagnosis inDoubt(Failure failure, String advice) {
        return diagnosis(failure.withEffect(Effect.UNKNOWN), advice);
    }

    /** The text is taken out of the failure, which goes on to listeners and traces. */
    private Diagnosis diagnosis(Failure failure, @Nullable String advice) {
        String message = failure.message().or(this::textForTheModel).orElse(null);
        return new Diagnosis(failure.withMessage(null), message, requests, advice);
    }

    /** A client's own message may quote the URL and the whole body. An exception with no message still has a name. */
    private String textOfRefusal() {
        return ModelText.in(thrown)
                .or(() -> HttpClients.responseIn(thrown).flatMap(Explanations::of))
                .or(() -> HttpClients.receivedIn(thrown).map(response -> "HTTP " + response.status()))
                .or(() -> Optional.ofNullable(thrown.getMessage()))
                .orElse(thrown.getClass().getSimpleName());
    }

    /** The words that the model gets whatever the failure is taken to mean. */
    private Optional<String> textForTheModel() {
        return ModelText.in(thrown)
                .or(() -> declared.explainsRefusals() ? response().flatMap(Explanations::of) : Optional.empty());
    }

    private Optional<ToolFailure.Response> response() {
        return Causes.all(error).stream()
                .flatMap(link -> HttpClients.responseIn(link).stream())
                .findFirst();
    }
}
