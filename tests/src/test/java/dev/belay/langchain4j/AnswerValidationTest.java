package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belay.BelayEvent;
import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.Verdict;
import dev.belay.langchain4j.Style.Assistant;
import dev.belay.langchain4j.Style.InEveryStyle;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.guardrail.OutputGuardrail;
import dev.langchain4j.guardrail.OutputGuardrailResult;
import dev.langchain4j.service.Result;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class AnswerValidationTest extends Fixture {
    record Summary(String text, List<String> operationIds) {}

    interface Clerk {
        Summary settle(String request);

        Result<Summary> settleWithDetails(String request);
    }

    private static Verdict citesASource(String answer) {
        return answer.contains("Source:") ? Verdict.valid() : Verdict.invalid("Name the source.");
    }

    @InEveryStyle
    void anInvalidAnswerIsRepairedUnseenAndRepeatsNoSideEffect(Style style) {
        model.calls("pay", B1)
                .says("Trust me.")
                .calls("pay", B1)
                .says("Paid. Source: the bank.")
                .says("Bye. Source: me.");
        Assistant assistant = assistant()
                .answerValidator(String.class, AnswerValidationTest::citesASource)
                .build();

        assertThat(style.ask(assistant, "Pay"))
                .startsWith("Paid. Source: the bank.")
                .doesNotContain("Trust me");
        style.ask(assistant, "Thanks");

        assertThat(shop.runs).containsExactly("B1");
        assertThat(noted("next_action")).containsExactly("", "FIX_ANSWER", "REPORT_OR_REPEAT");
        assertThat(model.lastRequest().toString()).contains("Name the source.");
        assertThat(notes().toString()).doesNotContain("Name the source.");
        assertThat(clock.waits()).isEmpty();
        assertEachRequestIsAPrefixOfTheNext();
    }

    @InEveryStyle
    void missingEvidenceEndsTheTurnWithNoRegeneration(Style style) {
        model.says("It costs 5.");
        Assistant assistant = assistant()
                .answerValidator(String.class, answer -> Verdict.insufficientContext("No price list"))
                .build();

        assertThat(style.ask(assistant, "Price?")).isEqualTo("There is not enough information to answer this request.");

        assertThat(reports.remove().stoppedBy()).contains(FailureClass.INSUFFICIENT_CONTEXT);
        assertThat(events)
                .contains(new BelayEvent.Validated(
                        "Assistant."
                                + List.of("blocking", "tokens", "future", "publisher")
                                        .get(List.of(Style.values()).indexOf(style)),
                        BelayEvent.Validated.Part.ANSWER,
                        Optional.of(FailureClass.INSUFFICIENT_CONTEXT)));
    }

    @InEveryStyle
    void anUnsafeAnswerIsNotAskedForAgainAndIsKeptNowhere(Style style) {
        model.says("The password is tulip7.");
        Assistant assistant = assistant()
                .answerValidator(String.class, AnswerValidationTest::citesASource)
                .answerValidator(String.class, answer -> Verdict.unsafe("A secret"))
                .build();

        assertThat(style.ask(assistant, "Password?")).isEqualTo("We could not give a reliable answer to this request.");

        assertThat(model.requests()).hasSize(1);
        assertThat(store.json.toString()).doesNotContain("tulip7");
    }

    @Test
    void malformedStructuredOutputIsRepairedAndAllItsTokensCounted() {
        model.says("Sure thing!").usingTokens(10, 1).says("{\"text\":\"ok\"}").usingTokens(20, 2);

        Result<Summary> result = service(Clerk.class).build().settleWithDetails("Settle");

        assertThat(result.content().text()).isEqualTo("ok");
        assertThat(result.tokenUsage().totalTokenCount()).isEqualTo(33);
    }

    @Test
    void repairsAreBoundedAndNeverAnOutage() {
        model.alwaysReplies(request -> AiMessage.from("Sure thing!"));
        Clerk clerk = service(Clerk.class).build();

        TaskFailedException failure = catchThrowableOfType(TaskFailedException.class, () -> clerk.settle("Settle"));

        assertThat(failure.failureClass()).isEqualTo(FailureClass.INVALID_OUTPUT);
        assertThat(failure.verdict().orElseThrow().kind()).isEqualTo(Verdict.Kind.INVALID);
        assertThat(noted("attempts_remaining")).containsExactly("2", "1");
        assertThat(events)
                .filteredOn(BelayEvent.Attempted.class::isInstance)
                .hasSize(3)
                .allMatch(event -> ((BelayEvent.Attempted) event).failure().isEmpty());
    }

    @Test
    void anAnswerMayClaimOnlyWhatTheLedgerConfirmsForItsCaller() {
        AtomicReference<Caller> caller = new AtomicReference<>(Caller.conversation("c-1"));
        Clerk clerk = service(Clerk.class)
                .caller(caller::get)
                .claimedOperations(Summary.class, Summary::operationIds)
                .build();
        model.calls("pay", B1)
                .calls("refund", B1)
                .replies(request -> claim(noted("operation_id").get(1)))
                .replies(request -> claim("invented"))
                .replies(request -> claim(noted("operation_id").get(0)));

        String paid = clerk.settle("Pay and refund").operationIds().get(0);
        assertThat(belay.operations().get(paid).orElseThrow().tool()).isEqualTo("pay");

        model.alwaysReplies(request -> claim(paid));
        assertThat(clerk.settle("What did you do?").operationIds()).containsExactly(paid);
        caller.set(Caller.conversation("c-2"));
        assertThatThrownBy(() -> clerk.settle("What did you do?")).isInstanceOf(TaskFailedException.class);
    }

    private static AiMessage claim(String id) {
        return AiMessage.from("{\"text\":\"Done\",\"operationIds\":[\"" + id + "\"]}");
    }

    @Test
    void aValidatorThatThrowsFailsTheAnswerWithoutShowingItsMessage() {
        model.alwaysReplies(request -> AiMessage.from("Hi."));
        Assistant assistant = assistant()
                .answerValidator(String.class, answer -> {
                    throw new IllegalStateException("pw=tulip7");
                })
                .build();

        assertThat(assistant.blocking("Hi")).isEqualTo("We could not give a reliable answer to this request.");
        assertThat(model.requests().toString()).doesNotContain("tulip7");
    }

    @Test
    void anAnswerThatAGuardrailRewroteIsCheckedAgain() {
        model.says("Source: the bank.");
        Assistant assistant = assistant()
                .answerValidator(String.class, AnswerValidationTest::citesASource)
                .outputGuardrails(new OutputGuardrail() {
                    @Override
                    public OutputGuardrailResult validate(AiMessage reply) {
                        return successWith("Trust me.");
                    }
                })
                .build();

        assertThat(assistant.blocking("Hi")).isEqualTo("We could not give a reliable answer to this request.");
    }

    @Test
    void aCheckThatCouldNeverRunIsRefused() {
        assertThatThrownBy(() -> assistant()
                        .answerValidator(Summary.class, summary -> Verdict.valid())
                        .build())
                .hasMessageContaining("would never run");
    }
}
