package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Verdict;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.service.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** An answer that cannot carry a notice never hides a side effect that was not carried out. */
class StructuredAnswerTest extends Fixture {
    private static final String CLAIM = "{\"refunded\":true}";
    private static final Refund REFUNDED = new Refund(true);

    record Refund(boolean refunded) {}

    enum Mood {
        DONE
    }

    interface Clerk {
        Refund settle(String request);

        Result<Refund> withDetails(String request);

        boolean flag(String request);

        Mood mood(String request);

        List<String> lines(String request);

        void act(String request);

        CompletableFuture<Refund> later(String request);

        String chat(String request);
    }

    /** With no listener for reports. */
    private BelayAiServices<Clerk> clerk() {
        if (belay == null) {
            open(builder -> builder);
        }
        return BelayAiServices.builder(Clerk.class, belay).chatModel(model).caller(() -> Caller.conversation("c-1"));
    }

    private Refund settle() {
        return clerk().build().settle("Settle");
    }

    private TaskFailedException failure() {
        return catchThrowableOfType(TaskFailedException.class, this::settle);
    }

    private Operation theOne(OperationState state) {
        return belay.operations().list(state).get(0);
    }

    private String about(OperationState state) {
        return "{\"operation_id\":\"" + theOne(state).id() + "\"}";
    }

    @Test
    void aClaimAboutAnOperationInReviewIsThrownWithTheAnswerAndDeliversNothing() {
        model.calls("clear", "{\"cart\":\"C1\"}").calls("pay", B1).says(CLAIM);
        shop.loseReplies();

        TaskFailedException failure = failure();

        assertThat(failure).hasMessageContaining("onReport").hasMessageNotContaining("refunded");
        assertThat(failure.answer()).contains(REFUNDED);
        assertThat(failure.report().unfulfilled())
                .extracting(entry -> entry.outcome().status())
                .containsExactly(Outcome.Status.NEEDS_REVIEW);
        assertThat(theOne(OperationState.SUCCEEDED).reported()).isFalse();
    }

    static Stream<Arguments> otherTypes() {
        return Stream.of(
                typed(CLAIM, clerk -> clerk.withDetails("Refund")),
                typed("true", clerk -> clerk.flag("Refund")),
                typed("DONE", clerk -> clerk.mood("Refund")),
                typed("refunded", clerk -> clerk.lines("Refund")),
                typed("Refunded.", clerk -> clerk.act("Refund")));
    }

    private static Arguments typed(String reply, Consumer<Clerk> ask) {
        return Arguments.of(reply, ask);
    }

    @ParameterizedTest
    @MethodSource("otherTypes")
    void everyTypeThatIsNotTextThrows(String reply, Consumer<Clerk> ask) {
        model.calls("refund", B1).says(reply);

        assertThatThrownBy(() -> ask.accept(clerk().build()))
                .isInstanceOf(TaskFailedException.class)
                .hasMessageContaining("onReport");
    }

    @Test
    @Tag(Style.NEWER_RELEASE)
    void aFutureFailsWithTheAnswer() {
        model.calls("refund", B1).says(CLAIM);

        assertThatThrownBy(clerk().build().later("Refund")::join)
                .cause()
                .isInstanceOfSatisfying(
                        TaskFailedException.class,
                        failure -> assertThat(failure.answer()).contains(REFUNDED));
    }

    @Test
    void aRefusedCallThrows() {
        model.calls("pay", "{}").says(CLAIM);

        assertThat(failure()).isNotNull();
    }

    @Test
    void aCallThatAnEarlierSuccessHeldBackThrows() {
        model.calls("pay", B1).says("").calls("pay", "{\"bill\":\"B2\"}").says(CLAIM);
        clerk().build().chat("Pay B1");

        assertThat(failure()).isNotNull();
        assertThat(shop.runs).containsExactly("B1");
    }

    @Test
    void aListenerOrACheckOfThatAnswerTakesTheDecision() {
        model.calls("refund", B1).says(CLAIM).calls("refund", B1).says(CLAIM);
        model.calls("refund", B1).says(CLAIM);

        assertThat(List.of(
                        clerk().onReport(reports::add),
                        clerk().answerValidator(Refund.class, answer -> Verdict.valid()),
                        clerk().claimedOperations(Refund.class, answer -> List.of())))
                .allSatisfy(
                        builder -> assertThat(builder.build().settle("Refund")).isEqualTo(REFUNDED));
    }

    @Test
    void aListenerThatThrowsHasSeenNothing() {
        model.calls("refund", B1).says(CLAIM);
        Clerk clerk = clerk().onReport(report -> {
                    throw new IllegalStateException("Not refunded");
                })
                .build();

        assertThatThrownBy(() -> clerk.settle("Refund")).isInstanceOf(TaskFailedException.class);
    }

    @Test
    void aCheckOfAnotherTypeOrANoticeSeesNothing() {
        model.calls("refund", B1).says(CLAIM);
        Clerk clerk = clerk().answerValidator(Mood.class, answer -> Verdict.valid())
                .notice(report -> "Look.")
                .build();

        assertThatThrownBy(() -> clerk.settle("Refund")).isInstanceOf(TaskFailedException.class);
    }

    @Test
    void anActionThatWasAskedForTwiceOrDoneEarlierWentThrough() {
        model.calls("pay", B1).calls("pay", B1).says(CLAIM).calls("pay", B1).says(CLAIM);

        assertThat(List.of(settle(), settle())).containsOnly(REFUNDED);
        assertThat(shop.runs).containsExactly("B1");
    }

    @Test
    void anActionThatWasCorrectedWentThroughAndAFailedReadIsNoAction() {
        model.calls("find", "{\"id\":\"missing\"}")
                .calls("check_operation", "{\"operation_id\":\"none\"}")
                .calls("pay", "{\"bill\":\"B1\",")
                .calls("pay", B1)
                .says(CLAIM);

        assertThat(settle()).isEqualTo(REFUNDED);
    }

    @Test
    void anActionThatIsConfirmedLateWentThrough() {
        shop.loseReplies();
        model.calls("pay", B1).replies(request -> {
            belay.operations().resolve(theOne(OperationState.NEEDS_REVIEW).id(), Effect.APPLIED, "ops-1", "Seen");
            return AiMessage.from(CLAIM);
        });

        assertThat(settle()).isEqualTo(REFUNDED);
    }

    @Test
    void aWithdrawalOfAnEarlierRequestWentThrough() {
        model.calls("refund", B1).says(CLAIM);
        failure();
        model.calls("withdraw_operation", about(OperationState.AWAITING_APPROVAL))
                .says("{\"refunded\":false}");

        assertThat(settle().refunded()).isFalse();
    }

    @Test
    void anEarlierDoubtThrowsWhenItIsAllThatTheAnswerIsAboutButNotWhenCheckedOnTheWayToAnotherAction() {
        shop.loseReplies();
        model.calls("pay", B1).says(CLAIM);
        failure();
        String doubt = about(OperationState.NEEDS_REVIEW);

        model.calls("check_operation", doubt).says(CLAIM);
        assertThat(failure()).isNotNull();

        model.calls("check_operation", doubt)
                .calls("clear", "{\"cart\":\"C1\"}")
                .says("true");
        assertThat(clerk().build().flag("Clear my cart")).isTrue();
        assertThat(shop.runs).containsExactly("B1", "C1");
    }
}
