package dev.belay.failure;

import static dev.belay.Effect.NONE;
import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.Breaker;
import dev.belay.Caller;
import dev.belay.ErrorResult;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureClassifier;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.ToolFailure;
import dev.belay.Verdict;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.testkit.BelayExtension;
import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One line says which exceptions and error results are refusals, and the model gets their words. */
class RejectOnTest {
    private static final String CARD = "4242424242424242";

    static class Refused extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Refused(String message, Throwable cause) {
            super(message, cause);
        }
    }

    static class Bookings {
        volatile RuntimeException error;
        volatile String answer;

        @Tool
        @SideEffect(rejectOn = {Refused.class, ErrorResult.class})
        String cancel(@Sensitive String card) {
            return undeclared(card);
        }

        @Tool
        @SideEffect
        String undeclared(@Sensitive String card) {
            if (error != null) {
                throw error;
            }
            return answer;
        }

        @Tool
        @ReadOnly(rejectOn = Refused.class)
        String find(@Sensitive String card) {
            return undeclared(card);
        }
    }

    private final Bookings bookings = new Bookings();
    private int conversations;

    @RegisterExtension
    final BelayExtension kit =
            new BelayExtension().tools(bookings).configure(builder -> builder.breaker(Breaker.off()));

    private Outcome call(String tool) {
        try (Task task = kit.belay().task(Caller.conversation("c" + conversations++))) {
            return task.call(tool, "{\"card\":\"" + CARD + "\"}");
        }
    }

    private Outcome throwing(String tool, RuntimeException error) {
        bookings.error = error;
        return call(tool);
    }

    private String history(Outcome outcome) {
        return kit.belay()
                .operations()
                .history(outcome.operationId().orElseThrow())
                .toString();
    }

    private static void assertRejected(Outcome outcome, String message) {
        assertThat(outcome.status()).isEqualTo(Outcome.Status.FAILED);
        assertThat(outcome.effect()).isIn(NOT_APPLIED, NONE);
        assertThat(outcome.failureClass()).contains(FailureClass.REJECTED);
        assertThat(outcome.nextAction()).isEqualTo(NextAction.REPORT_OR_REVISE);
        assertThat(outcome.message()).contains(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancel", "find"})
    void aDeclaredExceptionIsARejectionWithItsMessageMasked(String tool) {
        assertRejected(throwing(tool, new Refused("No booking for " + CARD, null)), "No booking for ***");
        assertRejected(throwing(tool, new CompletionException(new Refused(null, null))), "Refused");
    }

    @Test
    void theBuilderDeclaresItForAllToolsAndForSubclasses() {
        kit.configure(builder -> builder.rejectOn(IllegalArgumentException.class, ErrorResult.class));

        assertRejected(throwing("undeclared", new NumberFormatException("Not a number")), "Not a number");
        bookings.answer = "Error: no such booking";
        assertRejected(throwing("undeclared", null), "Error: no such booking");
        assertRejected(call("find"), "Error: no such booking");
    }

    static Stream<Throwable> outages() {
        return Stream.of(
                ToolFailure.http(503, null, null),
                ToolFailure.http(501, null, null),
                new TimeoutException(),
                new InterruptedException(),
                new ConnectException(),
                new SQLException("", "08006"),
                new IllegalStateException(new IOException()));
    }

    @ParameterizedTest
    @MethodSource("outages")
    void anOutageAmongTheCausesOrSuppressedLeavesItUnknownAndItsTextHidden(Throwable outage) {
        Refused suppressing = new Refused("No", null);
        suppressing.addSuppressed(outage);

        for (Refused error : List.of(new Refused("No", outage), suppressing)) {
            Outcome outcome = throwing("cancel", error);
            assertThat(outcome.effect()).isEqualTo(UNKNOWN);
            assertThat(outcome.message().orElse("")).isNotEqualTo("No");
        }
    }

    @Test
    void aRefusalAmongTheCausesIsNoOutage() {
        assertRejected(throwing("cancel", new Refused("No", ToolFailure.http(404, null, null))), "No");
    }

    @Test
    void codeThatCaughtTheDeclaredExceptionMayHaveGoneOn() {
        assertThat(throwing("cancel", new IllegalStateException("Later", new Refused("No", null)))
                        .effect())
                .isEqualTo(UNKNOWN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Request timed out",
                "Timeout 5000ms exceeded",
                "context deadline exceeded",
                "read ECONNRESET",
                "connect ETIMEDOUT",
                "socket hang up",
                "Connection reset by peer",
                "the connection to the bank was lost",
                "Lost connection to MySQL server during query",
                "Remote end closed connection without response",
                "TypeError: fetch failed",
                "unexpected EOF",
                "502 Bad Gateway",
                "Request failed with status code 503",
                "{\"status\":500}",
                "POST https://shop.example/orders: 502 []",
                "Internal Server Error"
            })
    void wordsOfAnOutageLeaveItUnknown(String words) {
        bookings.answer = "Error: " + words;
        Outcome returned = call("cancel");

        assertThat(returned.effect()).isEqualTo(UNKNOWN);
        assertThat(returned.message()).contains("Error: " + words);
        assertThat(history(returned)).contains("whatever rejectOn says").doesNotContain(words);
        assertThat(throwing("cancel", new Refused(words, null)).effect()).isEqualTo(UNKNOWN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "order 503 was not found",
                "the amount is over the limit: 500",
                "payment amount does not add up, total price is 502, but paid 500",
                "no connection from JFK on that date",
                "seat 5A is unavailable",
                "timeout must be positive",
                "Geoff has no booking"
            })
    void ordinaryWordsDoNot(String words) {
        bookings.answer = "Error: " + words;

        assertRejected(call("cancel"), "Error: " + words);
    }

    @Test
    void anUndeclaredExceptionStaysHiddenAndTheHistoryGivesTheLineToAdd() {
        Outcome outcome = throwing("undeclared", new Refused("tulip7", null));

        assertThat(outcome.status()).isEqualTo(Outcome.Status.NEEDS_REVIEW);
        assertThat(outcome.message().orElse("") + history(outcome))
                .doesNotContain("tulip7")
                .contains("@SideEffect(rejectOn = dev.belay.failure.RejectOnTest.Refused.class)");
        assertThat(history(throwing("undeclared", new RuntimeException()))).contains("rejectOn cannot name it");
    }

    @Test
    void anUndeclaredErrorResultIsShownAndTheHistoryGivesTheLineToAdd() {
        Outcome outcome = throwing("undeclared", new ErrorResult("tulip7"));

        assertThat(outcome.effect()).isEqualTo(UNKNOWN);
        assertThat(outcome.message()).contains("tulip7");
        assertThat(history(outcome)).doesNotContain("tulip7").contains(".withRejectOn(dev.belay.ErrorResult.class)");
    }

    @Test
    void anOutageIsFoundAtTheEndOfAVeryLongError() {
        bookings.answer = "Error: " + "at a frame\n".repeat(500_000) + "ConnectionResetError";

        assertThat(call("cancel").effect()).isEqualTo(UNKNOWN);
    }

    @Test
    void aReadsErrorResultNeedsNoDeclaration() {
        assertRejected(throwing("find", new ErrorResult("No such page")), "No such page");

        Outcome timedOut = throwing("find", new ErrorResult("Timed out"));
        assertThat(timedOut.failureClass()).contains(FailureClass.UNCLASSIFIED);
        assertThat(timedOut.message()).contains("Timed out");
        assertThat(timedOut.nextAction()).isEqualTo(NextAction.REPORT_OR_REVISE);
    }

    @Test
    void aResultValidatorKeepsAnErrorsTextBackButNotItsMeaning() {
        kit.configure(builder -> builder.resultValidator("cancel", String.class, text -> Verdict.invalid("Unfit")));

        Outcome thrown = throwing("cancel", new ErrorResult("tulip7"));
        bookings.answer = "Error: tulip7 timed out";
        Outcome returned = throwing("cancel", null);

        assertThat(List.of(thrown.effect(), returned.effect())).containsExactly(NOT_APPLIED, UNKNOWN);
        assertThat(thrown.message().orElse("") + returned.message().orElse("")).doesNotContain("tulip7");
    }

    @Test
    void aLongTextIsMaskedAndThenCut() {
        Outcome outcome = throwing("cancel", new Refused("x".repeat(1_990) + CARD + "y".repeat(50_000), null));

        assertThat(outcome.message().orElseThrow()).hasSize(2_003).contains("x***y");
    }

    @Test
    void aClassifiersWordsReachTheModelAndNoListenerOrHistory() {
        List<Failure> heard = new CopyOnWriteArrayList<>();
        Failure missing = Failure.notApplied(FailureClass.NOT_FOUND);
        kit.configure(builder -> builder.classifier(FailureClassifier.on(
                        Refused.class, error -> Optional.of(missing.withMessage("tulip7 " + error.getMessage()))))
                .listener(event -> {
                    if (event instanceof BelayEvent.Attempted attempted) {
                        attempted.failure().ifPresent(heard::add);
                    }
                }));

        Outcome outcome = throwing("undeclared", new Refused(CARD, null));

        assertThat(outcome.message()).contains("tulip7 ***");
        assertThat(heard).containsExactly(missing);
        assertThat(history(outcome) + missing.withMessage("tulip7")).doesNotContain("tulip7");
    }

    @Test
    void aClassifierCanOverruleRejectOn() {
        kit.configure(builder ->
                builder.classifier(FailureClassifier.on(Refused.class, Failure.unknown(FailureClass.CONFLICT))));

        assertThat(throwing("cancel", new Refused("No", null)).effect()).isEqualTo(UNKNOWN);
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Exception.class,
                ConnectException.class,
                UncheckedIOException.class,
                CompletionException.class,
                TimeoutException.class,
                AssertionError.class
            })
    void aTypeThatCanFollowAChangeCannotBeDeclared(Class<? extends Throwable> type) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Belay.builder().rejectOn(type))
                .withMessageContaining("rejectOn cannot name " + type.getName());
    }
}
