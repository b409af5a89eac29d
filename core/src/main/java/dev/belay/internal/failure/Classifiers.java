package dev.belay.internal.failure;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureClassifier;
import dev.belay.FailureContext;
import dev.belay.ToolFailure;
import dev.belay.internal.failure.client.Causes;
import dev.belay.internal.failure.client.HttpClients;
import dev.belay.spi.ExceptionLog;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the classifiers in order of precedence, and decides how far to trust the answer. Thread-safe. */
public final class Classifiers {
    private static final Logger LOG = LoggerFactory.getLogger(Classifiers.class);
    private static final Failure UNCLASSIFIED = Failure.unknown(FailureClass.UNCLASSIFIED);
    private static final int MOST_LOAD_ERRORS = 20;

    private final List<FailureClassifier> general;
    private final Map<String, List<FailureClassifier>> byTool;
    private final Map<String, List<FailureClassifier>> byDependency;
    private final boolean someFailedToLoad;

    /** Adds those that {@link ServiceLoader} finds, after the general ones. */
    public Classifiers(
            List<FailureClassifier> general,
            Map<String, List<FailureClassifier>> byTool,
            Map<String, List<FailureClassifier>> byDependency) {
        List<FailureClassifier> withServices = new ArrayList<>(general);
        this.someFailedToLoad = !loadServicesInto(withServices);
        this.general = List.copyOf(withServices);
        this.byTool = copy(byTool);
        this.byDependency = copy(byDependency);
    }

    /**
     * Says what one attempt's exception shows. Never throws.
     *
     * @param singleChange whether the tool declares that it makes one request, with the client's retries off
     * @param reportedRequests how often the attempt's {@code requestSent()} was called
     */
    public Diagnosis diagnose(Throwable error, FailureContext context, boolean singleChange, int reportedRequests) {
        int requests = Math.max(1, reportedRequests);
        try {
            requests = Math.max(requests, HttpClients.awsAttempts(error));
            return ask(error, context, singleChange, requests, reportedRequests > 0);
        } catch (Throwable unreadable) { // an exception's own methods are application code too
            ExceptionLog.warn(LOG, "Could not classify a " + error.getClass().getName(), unreadable);
            return new Diagnosis(UNCLASSIFIED, null, requests, Advice.unrecognised(error));
        }
    }

    private Diagnosis ask(
            Throwable error, FailureContext context, boolean singleChange, int requests, boolean counted) {
        List<Throwable> carried = Causes.carried(error);
        Throwable thrown = carried.get(carried.size() - 1);
        if (thrown instanceof ToolFailure own && own.failure().isPresent()) {
            return believed(own.failure().get(), own.rejection().orElse(null), requests, thrown);
        }

        boolean skipped = someFailedToLoad;
        for (FailureClassifier classifier : applicationsFor(context)) {
            try {
                Optional<Failure> answer = BuiltInClassifier.first(carried, List.of(classifier), context);
                if (answer.isPresent()) {
                    return believed(answer.get(), null, requests, thrown);
                }
            } catch (Throwable broken) {
                skipped = true;
                ExceptionLog.warn(
                        LOG, "Skipped the classifier " + classifier.getClass().getName() + ", which threw", broken);
            }
        }

        Failure failure = BuiltInClassifier.INSTANCE.classify(error, context).orElse(null);
        if (failure == null) {
            return new Diagnosis(UNCLASSIFIED, null, requests, Advice.unrecognised(thrown));
        }
        if (failure.effect() == Effect.UNKNOWN && requests == 1) {
            return believed(failure, null, requests, thrown);
        }
        String doubt;
        if (requests > 1) {
            doubt = Advice.severalRequests(thrown, requests);
        } else if (skipped) {
            doubt = Advice.classifierSkipped(thrown); // it may have existed to overrule this very answer
        } else if (wrapsToolFailure(error)) {
            doubt = Advice.wrapped(thrown);
        } else if (!singleChange) {
            doubt = Advice.notSingleChange(thrown);
        } else if (!counted && HttpClients.stripeMayHaveThrottledAResend(error)) {
            doubt = Advice.uncountedStripeRequests(thrown);
        } else {
            return believed(failure, null, requests, thrown);
        }
        return new Diagnosis(failure.withEffect(Effect.UNKNOWN), null, requests, doubt);
    }

    /** A wrapped {@code ToolFailure} was true when it was thrown, but the code that caught it may have made a change since. */
    private static boolean wrapsToolFailure(Throwable error) {
        return Causes.all(error).stream()
                .anyMatch(
                        link -> link instanceof ToolFailure own && own.failure().isPresent());
    }

    private static Diagnosis believed(Failure failure, @Nullable String message, int requests, Throwable thrown) {
        return new Diagnosis(
                failure, message, requests, failure.effect() == Effect.UNKNOWN ? Advice.inDoubt(thrown) : null);
    }

    private List<FailureClassifier> applicationsFor(FailureContext context) {
        return Stream.of(
                        context.tool().map(byTool::get),
                        context.dependency().map(byDependency::get),
                        Optional.of(general))
                .flatMap(Optional::stream)
                .flatMap(List::stream)
                // An application's classifier is believed, and registering the built-in rules must not earn them that.
                .filter(classifier -> !(classifier instanceof BuiltInClassifier))
                .toList();
    }

    /** Returns whether every provider loaded. */
    private static boolean loadServicesInto(List<FailureClassifier> classifiers) {
        Iterator<FailureClassifier> services =
                ServiceLoader.load(FailureClassifier.class).iterator();
        // The iterator usually moves past a broken provider, but does not promise to.
        for (int errors = 0; errors < MOST_LOAD_ERRORS; errors++) {
            try {
                services.forEachRemaining(classifiers::add);
                return errors == 0;
            } catch (ServiceConfigurationError | LinkageError broken) {
                LOG.warn("Skipped a classifier that ServiceLoader could not load: {}", broken.getMessage());
                ExceptionLog.log("A classifier could not be loaded", broken);
            }
        }
        return false;
    }

    private static Map<String, List<FailureClassifier>> copy(Map<String, List<FailureClassifier>> classifiers) {
        return classifiers.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, entry -> List.copyOf(entry.getValue())));
    }
}
