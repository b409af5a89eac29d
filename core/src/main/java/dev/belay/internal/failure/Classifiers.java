package dev.belay.internal.failure;

import dev.belay.FailureClassifier;
import dev.belay.FailureContext;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The application's classifiers, in order of precedence. Thread-safe. */
public final class Classifiers {
    private static final Logger LOG = LoggerFactory.getLogger(Classifiers.class);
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
     * @param number the attempt's, counted from 1 over all of its operation's attempts
     * @param reportedRequests how often the attempt's {@code requestSent()} was called
     */
    public Diagnosis diagnose(
            Throwable error, FailureContext context, FailureSettings declared, int number, int reportedRequests) {
        if (error instanceof TransactionFailure transaction) {
            Throwable thrown = TransactionFailure.unwrap(error);
            return transaction.amend(diagnose(thrown, context, declared.asRead(), number, reportedRequests));
        }
        try {
            return new FailedAttempt(error, context, declared, number, reportedRequests)
                    .diagnose(classifiersFor(context), someFailedToLoad);
        } catch (Throwable unreadable) { // an exception's own methods are application code too
            ExceptionLog.warn(LOG, "Could not classify a " + error.getClass().getName(), unreadable);
            return new Diagnosis(
                    FailedAttempt.UNCLASSIFIED, null, Math.max(1, reportedRequests), Advice.unrecognised(error));
        }
    }

    private List<FailureClassifier> classifiersFor(FailureContext context) {
        return Stream.of(
                        context.tool().map(byTool::get),
                        context.dependency().map(byDependency::get),
                        Optional.of(general))
                .flatMap(Optional::stream)
                .flatMap(List::stream)
                // An application's classifier is trusted outright. The built-in rules are trusted only as far as the
                // tool's declarations allow, even if the application registers them as its own.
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
