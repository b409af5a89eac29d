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

/**
 * Works out what one attempt's exception shows: which classifier answers, whether its "not applied" can be trusted for
 * the whole attempt, and what the model may be told.
 */
final class FailedAttempt {
    private static final Logger LOG = LoggerFactory.getLogger(Classifiers.class);

    static final Failure UNCLASSIFIED = Failure.unknown(FailureClass.UNCLASSIFIED);

    private final Throwable error;
    private final List<Throwable> carriedChain;
    private final Throwable thrown;
    private final FailureContext context;
    private final FailureContext builtInContext;
    private final FailureSettings declared;
    private final boolean toolCountsRequests;
    private final int requests;

    FailedAttempt(Throwable error, FailureContext context, FailureSettings declared, int number, int reportedRequests) {
        this.error = error;
        this.context = context;
        this.declared = declared;
        carriedChain = Causes.carried(error);
        thrown = carriedChain.get(carriedChain.size() - 1);
        toolCountsRequests = reportedRequests > 0;
        requests = Math.max(Math.max(1, reportedRequests), HttpClients.requestsSent(error));
        // The first request under a key cannot collide with an earlier one, so its conflict is an ordinary one.
        boolean keyIsNew = number == 1 && requests == 1 && declared.singleChange();
        builtInContext =
                keyIsNew ? new FailureContext(context.clock(), context.tool(), context.dependency(), false) : context;
    }

    /** Asks the tool itself, the application's classifiers, {@code rejectOn} and the built-in rules, in that order. */
    Diagnosis diagnose(List<FailureClassifier> classifiers, boolean someFailedToLoad) {
        if (thrown instanceof ToolFailure own && own.failure().isPresent()) {
            return trusted(own.rejection()
                    .map(own.failure().get()::withMessage)
                    .orElse(own.failure().get()));
        }
        boolean classifierSkipped = someFailedToLoad;
        for (FailureClassifier classifier : classifiers) {
            try {
                Optional<Failure> answer = BuiltInClassifier.first(carriedChain, List.of(classifier), context);
                if (answer.isPresent()) {
                    return trusted(answer.get());
                }
            } catch (Throwable broken) {
                classifierSkipped = true;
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
            // A throttle or a lost race stays retryable, even if rejectOn names its type.
            Failure refusal = builtIn.filter(Failure::retryable)
                    .orElseGet(() -> Failure.notApplied(FailureClass.REJECTED).withMessage(textOfRefusal()));
            return classifierSkipped ? inDoubt(refusal, Advice.classifierSkipped(thrown)) : trusted(refusal);
        }
        if (builtIn.isPresent()) {
            boolean contradicted = isRefusal && !builtIn.get().retryable() && showsOutage();
            return contradicted
                    ? inDoubt(builtIn.get(), Advice.outage(thrown))
                    : trustedAsFarAsDeclared(builtIn.get(), classifierSkipped);
        }
        if (declared.readOnly()) {
            // A read's answer may only seem to tell of an outage, as "No article is titled 'Timeout'" does.
            return inDoubt(UNCLASSIFIED.withMessage(isRefusal ? textOfRefusal() : null), Advice.unexplained(thrown));
        }
        return inDoubt(UNCLASSIFIED, showsOutage() ? Advice.outage(thrown) : Advice.unrecognised(thrown));
    }

    private Diagnosis trustedAsFarAsDeclared(Failure failure, boolean classifierSkipped) {
        if (requests > 1) {
            return inDoubt(failure, Advice.severalRequests(thrown, requests));
        } else if (failure.effect() == Effect.UNKNOWN) {
            return trusted(failure);
        } else if (classifierSkipped) {
            return inDoubt(failure, Advice.classifierSkipped(thrown)); // it may have existed to overrule this answer
        } else if (wrapsToolFailure()) {
            return inDoubt(failure, Advice.wrapped(thrown));
        } else if (!declared.singleChange()) {
            return inDoubt(failure, Advice.notSingleChange(thrown, !showsOutage()));
        } else if (!toolCountsRequests && HttpClients.stripeMayHaveThrottledAResend(error)) {
            return inDoubt(failure, Advice.uncountedStripeRequests(thrown));
        }
        return trusted(failure);
    }

    private boolean showsOutage() {
        return Outages.isAmongCauses(error, builtInContext) || Outages.isMentioned(thrown);
    }

    /** A service's refusal of a request that was sent again says nothing about the first send. */
    private boolean mayAnswerAResend() {
        return (requests > 1 && response().isPresent())
                || (!toolCountsRequests && HttpClients.stripeMayHaveThrottledAResend(error));
    }

    /** A wrapped {@code ToolFailure} was true when it was thrown, but the code that caught it may have made a change since. */
    private boolean wrapsToolFailure() {
        return Causes.all(error).stream()
                .anyMatch(
                        link -> link instanceof ToolFailure own && own.failure().isPresent());
    }

    private Diagnosis trusted(Failure failure) {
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
