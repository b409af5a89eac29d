package dev.belay.failure;

import static dev.belay.Failure.notApplied;
import static dev.belay.failure.Readings.http;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureClassifier;
import dev.belay.FailureContext;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.ToolFailure;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which of the application's classifiers is asked, and what happens when one is broken. */
public class PrecedenceTest extends ScriptedToolsFixture {
    private static final FailureClassifier BROKEN = (error, context) -> {
        throw new NoClassDefFoundError();
    };

    @TempDir
    Path classPath;

    /** Found by ServiceLoader, in the tests that put it on their own class path. */
    public static final class Discovered implements FailureClassifier {
        @Override
        public Optional<Failure> classify(Throwable error, FailureContext context) {
            return Optional.of(notApplied(FailureClass.UNSUPPORTED));
        }
    }

    @Test
    void theNarrowestClassifierAnswersFirst() throws IOException {
        kit.configure(builder -> builder.classifier(always(FailureClass.NOT_FOUND))
                .classifier(always(FailureClass.DENIED))
                .classifierForDependency("payments", always(FailureClass.CONFLICT))
                .classifierForTool("pay", (error, context) -> Optional.empty())
                .classifierForTool("pay", always(FailureClass.REJECTED)));
        startWithServices(Discovered.class.getName());
        shop.fails(http(500, ""));

        assertThat(call("pay").failureClass()).contains(FailureClass.REJECTED);
        assertThat(call("checkOut").failureClass()).contains(FailureClass.CONFLICT);
        assertThat(call("quote").failureClass()).contains(FailureClass.NOT_FOUND);

        shop.fails(ToolFailure.of(notApplied(FailureClass.INVALID_INPUT)));
        assertThat(call("pay").failureClass()).contains(FailureClass.INVALID_INPUT);
    }

    @Test
    void aDiscoveredClassifierOutranksTheBuiltInRulesAndIsBelieved() throws IOException {
        startWithServices("com.example.Missing", Discovered.class.getName());
        shop.fails(http(500, ""));

        Outcome outcome = call("checkOut");

        assertThat(outcome.failureClass()).contains(FailureClass.UNSUPPORTED);
        assertThat(outcome.effect()).isEqualTo(Effect.NOT_APPLIED);
    }

    @Test
    void aTypeIsEnough() {
        FailureClassifier missing =
                FailureClassifier.on(NoSuchElementException.class, Failure.notApplied(FailureClass.NOT_FOUND));
        kit.configure(builder -> builder.classifier(missing));
        shop.fails(new IllegalStateException("Lookup failed", new NoSuchElementException()));

        Outcome outcome = call("checkOut");

        assertThat(outcome.status()).isEqualTo(Status.FAILED);
        assertThat(outcome.failureClass()).contains(FailureClass.NOT_FOUND);
    }

    @Test
    void aLambdaSeesWhatAFutureCarriesAndWhichToolFailed() {
        List<Object> seen = new CopyOnWriteArrayList<>();
        kit.configure(builder -> builder.classifier((error, context) -> {
            seen.add(List.of(error.getClass(), context.tool(), context.dependency()));
            return Optional.empty();
        }));
        shop.fails(new CompletionException(new IllegalStateException("Ours", new NoSuchElementException())));

        call("pay");

        assertThat(seen)
                .containsExactly(
                        List.of(CompletionException.class, Optional.of("pay"), Optional.of("payments")),
                        List.of(IllegalStateException.class, Optional.of("pay"), Optional.of("payments")));
    }

    @Test
    void aBrokenClassifierIsSkipped() {
        kit.configure(builder -> builder.classifier(BROKEN)
                .classifier((error, context) -> null)
                .classifier(FailureClassifier.on(NoSuchElementException.class, notApplied(FailureClass.NOT_FOUND))));

        shop.fails(new NoSuchElementException());
        assertThat(call("quote").failureClass()).contains(FailureClass.NOT_FOUND);

        shop.fails(http(503, ""));
        assertThat(call("quote").failureClass()).contains(FailureClass.TRANSIENT);
        assertThat(shop.keys).hasSize(3);
    }

    @Test
    void aBrokenClassifierNeverMakesAWriteLookSafe() {
        kit.configure(builder -> builder.classifierForTool("pay", BROKEN));

        assertAThrottledPaymentIsInDoubt();
    }

    @Test
    void norDoesOneThatCouldNotBeLoaded() throws IOException {
        startWithServices("com.example.Missing");

        assertAThrottledPaymentIsInDoubt();
    }

    @Test
    void registeringTheBuiltInRulesEarnsThemNoMoreTrust() {
        kit.configure(builder -> builder.classifier(FailureClassifier.builtIn()));
        shop.fails(http(400, ""));

        assertThat(call("checkOut").effect()).isEqualTo(Effect.UNKNOWN);
    }

    private void assertAThrottledPaymentIsInDoubt() {
        shop.fails(http(429, ""));

        Outcome outcome = call("pay");

        assertThat(outcome.effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(shop.keys).hasSize(1);
        assertThat(history(outcome)).contains("threw or could not be loaded");
    }

    private void startWithServices(String... providers) throws IOException {
        Path services = Files.createDirectories(classPath.resolve("META-INF/services"));
        Files.write(services.resolve(FailureClassifier.class.getName()), List.of(providers));
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classPath.toUri().toURL()}, before)) {
            Thread.currentThread().setContextClassLoader(loader);
            kit.belay();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    private static FailureClassifier always(FailureClass failureClass) {
        return (error, context) -> Optional.of(notApplied(failureClass));
    }
}
