package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.Budget;
import dev.belay.ContextCarrier;
import dev.belay.langchain4j.Style.Assistant;
import dev.belay.langchain4j.Style.InEveryStyle;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.exception.AuthenticationException;
import dev.langchain4j.guardrail.OutputGuardrail;
import dev.langchain4j.guardrail.OutputGuardrailRequest;
import dev.langchain4j.guardrail.OutputGuardrailResult;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a model's calls come to, in every style of service. */
class AgentLoopTest extends Fixture {
    @InEveryStyle
    void aPlainReadGetsNoNoteAndNoNotice(Style style) {
        model.calls("find", "{\"id\":\"A1\"}").says("It is on its way.");

        String answer = style.ask(assistant().systemMessage("Be brief.").build(), "Where is A1?");

        assertThat(answer).isEqualTo("It is on its way.");
        List<ChatMessage> sent = model.lastRequest().messages();
        assertThat(sent).hasSize(4);
        assertThat(text(sent.get(0))).startsWith("Be brief.\n\n[belay-contract v2]");
        assertThat(text(sent.get(3))).isEqualTo("order A1");
        assertThat(store.json.toString()).doesNotContain("belay-contract");
        assertThat(reports)
                .singleElement()
                .satisfies(report -> assertThat(report.entries()).isEmpty());
    }

    @InEveryStyle
    void notesAreFrozenAcrossTurnsAndARestart(Style style) {
        model.calls("pay", B1)
                .calls("refund", B1)
                .says("Asked.")
                .says("Still waiting.")
                .says("Refunded.")
                .says("Bye.");
        Assistant assistant = assistant().build();
        assertThat(style.ask(assistant, "Pay, then refund"))
                .contains("- Refund: not done yet. It is waiting for approval");
        style.ask(assistant, "Any news?");

        open(builder -> builder);
        belay.operations().approve(noted("operation_id").get(1), "ops-1");
        clock.advance(Duration.ofMinutes(1));
        style.ask(assistant().build(), "And now?");
        style.ask(assistant().build(), "Thanks");

        assertEachRequestIsAPrefixOfTheNext();
        assertThat(noted("status")).containsExactly("SUCCEEDED", "AWAITING_APPROVAL", "AWAITING_APPROVAL", "SUCCEEDED");
        assertThat(notes().get(3)).startsWith("earlier refund operation_id: ");
    }

    @InEveryStyle
    void theModelCanRepeatAnOperationOnPurpose(Style style) {
        model.calls("pay", B1)
                .calls("pay", B1)
                .replies(request -> AiMessage.from(call(
                        "repeat_operation",
                        "{\"operation_id\":\"" + noted("operation_id").get(0) + "\"}")))
                .says("Paid twice.");

        assertThat(style.ask(assistant().build(), "Pay B1 twice")).isEqualTo("Paid twice.");

        assertThat(noted("status")).containsExactly("SUCCEEDED", "ALREADY_DONE", "SUCCEEDED");
        assertThat(shop.runs).containsExactly("B1", "B1");
    }

    @InEveryStyle
    void anEmptyOrNullResultIsASuccessWithText(Style style) {
        model.calls("clear", "{\"cart\":\"C1\"}")
                .calls("clear", "{\"cart\":\"C2\"}")
                .calls("clear", "{\"cart\":\"C2\"}")
                .says("Cleared.");

        String answer = style.ask(assistant().build(), "Clear both");

        assertThat(noted("status")).containsExactly("SUCCEEDED", "SUCCEEDED", "ALREADY_DONE");
        assertThat(noted("side_effect_status")).containsOnly("APPLIED");
        assertThat(notes()).noneMatch(line -> line.contains("failure_class"));
        assertWellFormed(memory.messages());
        assertThat(answer).contains("done once");
    }

    @Test
    void aHugeResultIsCutAndStillASuccess() {
        model.calls("export", "{\"id\":\"E1\"}")
                .calls("export", "{\"id\":\"E1\"}")
                .says("Exported.");

        assistant().build().blocking("Export E1");

        assertThat(noted("status")).containsExactly("SUCCEEDED", "ALREADY_DONE");
        assertThat(shop.runs).containsExactly("E1");
        String shown = results(model.lastRequest().messages()).get(0).text();
        assertThat(shown).isEqualTo("é".repeat(131_072) + "\n[Cut: these are the first 131072 of 5000000 characters.]");
        assertThat(results(model.lastRequest().messages()).get(1).text().length())
                .isLessThan(132_000);
    }

    @InEveryStyle
    void aRejectionReachesTheModelAsDataAndAnExceptionNotAtAll(Style style) {
        model.calls("find", "{\"id\":\"secret\"}")
                .calls("find", "{\"id\":\"missing\"}")
                .says("Nothing.");

        style.ask(assistant().build(), "Find them");

        assertThat(noted("failure_class")).containsExactly("UNCLASSIFIED", "REJECTED");
        assertThat(results(memory.messages()))
                .extracting(ToolExecutionResultMessage::text, ToolExecutionResultMessage::isError)
                .containsExactly(tuple("Failed.", true), tuple("Failed.\nNo such order", true));
        assertThat(notes().toString()).doesNotContain("No such order");
        assertThat(model.requests() + store.json.toString()).doesNotContain("tulip7");
    }

    @InEveryStyle
    void concurrentEqualCallsWithoutIdsRunOnceAndEachGetTheirOwnResult(Style style) {
        CountDownLatch both = new CountDownLatch(2);
        CompletableFuture<Void> together = new CompletableFuture<>();
        shop.afterPaying = bill -> {
            both.countDown();
            if (both.getCount() == 0) {
                together.complete(null);
            }
            together.join();
        };
        model.calls(call(null, "pay", B1), call(null, "pay", "{\"bill\":\"B2\"}"), call(null, "pay", B1))
                .says("Paid.");

        style.ask(assistant().executeToolsConcurrently().build(), "Pay");

        assertThat(shop.runs).containsExactlyInAnyOrder("B1", "B2");
        List<String> statuses = noted("status");
        assertThat(statuses.get(1)).isEqualTo("SUCCEEDED");
        assertThat(List.of(statuses.get(0), statuses.get(2))).containsOnlyOnce("SUCCEEDED");
        assertThat(results(memory.messages()))
                .hasSize(3)
                .element(1)
                .extracting(ToolExecutionResultMessage::text)
                .isEqualTo("paid B2");
    }

    @InEveryStyle
    void changesRunInTheOrderOfTheReplySoThatADoubtStopsTheNext(Style style) {
        shop.loseReplies();
        model.calls(call("pay", B1), call("clear", "{\"cart\":\"C1\"}")).says("Hm.");

        style.ask(assistant().build(), "Pay, then clear");

        assertThat(shop.runs).containsExactly("B1");
        assertThat(noted("status")).containsExactly("NEEDS_REVIEW", "BLOCKED");
    }

    @InEveryStyle
    void invocationsThatOverlapEachKeepTheirOwnTask(Style style) {
        CountDownLatch arrived = new CountDownLatch(6);
        CompletableFuture<Void> together = new CompletableFuture<>();
        model.alwaysReplies(request -> {
            String bill = text(request.messages().get(1));
            if (request.messages().size() > 2) {
                return AiMessage.from(text(request.messages().get(3)));
            }
            arrived.countDown();
            if (arrived.getCount() == 0) {
                together.complete(null);
            }
            together.join();
            return AiMessage.from(call("pay", "{\"bill\":\"" + bill + "\"}"), call("invented", "{}"));
        });
        Assistant assistant = service(Assistant.class).build();

        List<Style.Run> runs = IntStream.range(0, 6)
                .mapToObj(i -> style.start(assistant, "B" + i))
                .toList();

        for (int i = 0; i < runs.size(); i++) {
            assertThat(runs.get(i).answer().join()).isEqualTo("paid B" + i);
        }
        assertThat(reports).hasSize(6).allMatch(report -> report.entries().size() == 1);
    }

    @InEveryStyle
    void theCallersContextReachesTheToolAndIsGoneAfterwards(Style style) {
        open(builder -> builder.contextCarrier(ContextCarrier.of(shop.user)));
        Assistant assistant = assistant().build();

        for (String user : Arrays.asList("u-1", "u-2", null)) {
            model.calls("whoAmI", "{}").says("You.");
            shop.user.set(user);
            style.ask(assistant, "Who am I?");
        }

        assertThat(results(memory.messages()))
                .extracting(ToolExecutionResultMessage::text)
                .containsExactly("u-1", "u-2", "null");
    }

    @InEveryStyle
    void aPaymentSentAgainInAGuardrailsRepromptRunsOnce(Style style) {
        model.calls("pay", B1).says("rude").calls("pay", B1).says("polite");

        String answer = style.ask(assistant().outputGuardrails(new Polite()).build(), "Pay B1");

        assertThat(shop.runs).containsExactly("B1");
        assertThat(noted("status")).containsExactly("SUCCEEDED", "ALREADY_DONE");
        assertThat(answer).contains("- Pay: done once, and not repeated.");
    }

    @InEveryStyle
    void aModelThatFailsInAGuardrailsRepromptEndsTheInvocation(Style style) {
        AuthenticationException failure = new AuthenticationException("no");
        model.says("rude").fails(failure);
        Assistant assistant = assistant().outputGuardrails(new Polite()).build();

        assertThatThrownBy(() -> style.ask(assistant, "Hi")).isSameAs(failure);
    }

    static final class Polite implements OutputGuardrail {
        @Override
        public OutputGuardrailResult validate(AiMessage reply) {
            return "rude".equals(reply.text()) ? reprompt("Rude", "Be polite.") : success();
        }

        @Override
        public CompletableFuture<OutputGuardrailResult> validateAsync(OutputGuardrailRequest request) {
            return CompletableFuture.completedFuture(validate(request));
        }
    }

    @InEveryStyle
    void anImmediateToolEndsTheTurnOnlyWithAFreshSuccess(Style style) {
        model.calls("book", "{\"seat\":\"4C\"}")
                .calls("book", "{\"seat\":\"4C\"}")
                .says("You have it already.");
        Assistant assistant =
                assistant().budget(Budget.defaults().withModelRounds(2)).build();

        assertThat(style.ask(assistant, "Book 4C"))
                .startsWith(style.streams() ? "Please note:\n- Book: done." : "booked 4C");
        assertThat(model.requests()).hasSize(1);
        assertThat(style.ask(assistant, "Book 4C"))
                .startsWith("You have it already.\n\nPlease note:\n- Book: done once earlier");

        assertThat(noted("status")).startsWith("SUCCEEDED").endsWith("ALREADY_DONE");
        assertThat(shop.runs).containsExactly("4C");
    }
}
