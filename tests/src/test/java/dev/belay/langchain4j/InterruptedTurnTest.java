package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import dev.belay.langchain4j.Style.Assistant;
import dev.belay.langchain4j.Style.InEveryStyle;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.exception.AuthenticationException;
import dev.langchain4j.exception.InternalServerException;
import dev.langchain4j.guardrail.OutputGuardrailException;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteToolCall;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.chat.response.StreamingHandle;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.TokenStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Turns that end early: a failing model, a cancellation, or an exception from elsewhere. */
class InterruptedTurnTest extends Fixture {
    record Receipt(String text) {}

    interface Cashier {
        Receipt pay(@dev.langchain4j.service.UserMessage String question, InvocationParameters parameters);

        Result<String> payWithDetails(String question);

        AiMessage payAsMessage(String question);
    }

    @InEveryStyle
    void aPassingFailureOfTheModelIsRetriedWithoutRepeatingTheTool(Style style) {
        model.calls("pay", B1).fails(new InternalServerException("busy")).says("Paid.");

        assertThat(style.ask(assistant().build(), "Pay")).isEqualTo("Paid.");

        assertThat(clock.waits()).hasSize(1);
        assertThat(shop.runs).containsExactly("B1");
    }

    @InEveryStyle
    void aModelThatFailsBeforeAnySideEffectThrowsItsOwnException(Style style) {
        AuthenticationException failure = new AuthenticationException("bad key");
        model.calls("find", "{\"id\":\"A1\"}").fails(failure);
        Assistant assistant = assistant().build();

        assertThatThrownBy(() -> style.ask(assistant, "Find")).isSameAs(failure);

        assertThat(reports.remove().stoppedBy()).contains(FailureClass.DENIED);
    }

    @InEveryStyle
    void aModelThatFailsAfterASideEffectGivesTheNoticeAndTheNextTurnIsTold(Style style) {
        model.calls("pay", B1)
                .fails(new AuthenticationException("pw=tulip7"))
                .calls("pay", B1)
                .says("It was paid.");
        Assistant assistant = assistant().build();

        String answer = style.ask(assistant, "Pay");
        assertThat(answer).isEqualTo("The assistant could not finish this request.\n- Pay: done.");
        style.ask(assistant, "Pay");

        assertThat(noted("status")).containsExactly("SUCCEEDED", "SUCCEEDED", "ALREADY_DONE");
        assertThat(notes().get(1)).startsWith("earlier pay");
        assertThat(shop.runs).containsExactly("B1");
        assertThat(store.json.toString()).doesNotContain("tulip7");
        assertEachRequestIsAPrefixOfTheNext();
    }

    @Test
    void aStructuredMethodThrowsWithTheReportAndTheCallerToRetryWith() {
        model.calls("pay", B1)
                .fails(new AuthenticationException("pw=tulip7"))
                .calls("pay", B1)
                .says("{\"text\":\"ok\"}");
        Cashier cashier = service(Cashier.class).build();

        TaskFailedException failure =
                catchThrowableOfType(TaskFailedException.class, () -> cashier.pay("Pay", new InvocationParameters()));
        assertThat(failure).hasMessageNotContaining("tulip7").hasCauseInstanceOf(AuthenticationException.class);
        assertThat(failure.report().confirms(noted("operation_id").get(0))).isTrue();

        assertThat(cashier.pay("Pay", InvocationParameters.from(BelayAiServices.CALLER, failure.caller())))
                .isEqualTo(new Receipt("ok"));
        assertThat(noted("status")).endsWith("ALREADY_DONE");
        assertThat(shop.runs).containsExactly("B1");
    }

    @Test
    void otherTextTypesCarryTheNoticeToo() {
        model.calls("refund", B1).says("Refunded!").calls("pay", B1).fails(new AuthenticationException("no"));
        Cashier cashier = service(Cashier.class)
                .notice(report -> "See " + report.entries().size() + ".")
                .build();

        Result<String> result = cashier.payWithDetails("Refund");
        assertThat(result.content()).isEqualTo("Refunded!\n\nSee 1.");
        assertThat(result.toolExecutions()).hasSize(1);
        assertThat(cashier.payAsMessage("Pay").text()).isEqualTo("See 1.");
    }

    @Test
    void aFailingNoticeOrListenerCostsTheUserNothing() {
        model.calls("refund", B1).says("Refunded!");
        Assistant assistant = assistant()
                .notice(report -> {
                    throw new IllegalStateException();
                })
                .onReport(report -> {
                    throw new NoClassDefFoundError();
                })
                .build();

        assertThat(assistant.blocking("Refund")).contains("waiting for approval");
    }

    @Test
    void anInterruptAfterTheModelHasAnsweredStillFencesARewording() {
        model.calls("pay", B1)
                .says("Paid.")
                .calls("pay", "{\"bill\":\"bill B1\"}")
                .says("Paid.");

        assistant()
                .onReport(report -> Thread.currentThread().interrupt())
                .build()
                .blocking("Pay");
        assertThat(Thread.interrupted()).isTrue();
        assistant().build().blocking("Pay");

        assertThat(shop.runs).containsExactly("B1");
    }

    @InEveryStyle
    void anotherExceptionAfterASideEffectCarriesTheReport(Style style) {
        model.calls("pay", B1).says("rude").says("rude");
        Assistant assistant =
                assistant().outputGuardrails(new AgentLoopTest.Polite()).build();

        TaskFailedException failure =
                catchThrowableOfType(TaskFailedException.class, () -> style.ask(assistant, "Pay"));

        assertThat(failure).hasCauseInstanceOf(OutputGuardrailException.class);
        assertThat(belay.operations().list(OperationState.SUCCEEDED))
                .singleElement()
                .matches(operation -> !operation.reported());
    }

    @InEveryStyle
    void cancellingStopsTheNextCallAndLeavesTheRunningOneUnreported(Style style) throws InterruptedException {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        CompletableFuture<String> recorded = new CompletableFuture<>();
        open(builder -> builder.listener(event -> {
            if (event instanceof BelayEvent.Transitioned change && change.to() == OperationState.SUCCEEDED) {
                recorded.complete(change.operationId());
            }
        }));
        shop.afterPaying = bill -> {
            entered.complete(null);
            release.join();
        };
        model.replies(
                request -> AiMessage.from("Paying. ", List.of(call("pay", B1), call("clear", "{\"cart\":\"C1\"}"))));

        Style.Run run = style.start(assistant().build(), "Pay, then clear");
        entered.join();
        run.cancel().run();
        TaskReport report = reports.take();
        release.complete(null);

        assertThat(report.stoppedBy()).contains(FailureClass.CANCELLED);
        assertThat(report.entries())
                .extracting(TaskReport.Entry::outcome)
                .extracting(outcome -> outcome.tool().orElseThrow(), Outcome::effect)
                .containsExactlyInAnyOrder(tuple("pay", Effect.UNKNOWN), tuple("clear", Effect.NOT_APPLIED));
        assertThat(report.entries())
                .anyMatch(entry -> entry.outcome().status() == Outcome.Status.FAILED
                        && entry.outcome().failureClass().equals(Optional.of(FailureClass.CANCELLED)));
        assertThat(belay.operations().get(recorded.join()).orElseThrow().reported())
                .isFalse();
        belay.close();
        assertThat(shop.runs).containsExactly("B1");
        assertThat(model.requests()).hasSize(1);
    }

    @Test
    void cancellingAStreamStopsTheProvidersStream() {
        CompletableFuture<Void> stopped = new CompletableFuture<>();
        StreamingHandle handle = new StreamingHandle() {
            @Override
            public void cancel() {
                stopped.complete(null);
            }

            @Override
            public boolean isCancelled() {
                return stopped.isDone();
            }
        };
        Assistant assistant = streaming(handler ->
                        handler.onPartialResponse(new PartialResponse("Well"), new PartialResponseContext(handle)))
                .build();

        Style.Run run = Style.TOKEN_STREAM.start(assistant, "Hi");
        run.cancel().run();

        assertThat(stopped).succeedsWithin(Duration.ofMinutes(1));
        assertThat(run.answer()).isNotDone();
    }

    @Test
    void aStreamThatHasEmittedIsNotReplayedAndItsCallsDoNotRun() {
        AtomicInteger requests = new AtomicInteger();
        Assistant assistant = streaming(handler -> {
                    requests.incrementAndGet();
                    handler.onPartialResponse("Paying");
                    handler.onCompleteToolCall(new CompleteToolCall(0, call("pay", B1)));
                    handler.onError(new InternalServerException("overloaded"));
                })
                .executeToolsConcurrently(Runnable::run)
                .build();

        assertThatThrownBy(() -> Style.TOKEN_STREAM.ask(assistant, "Pay")).isInstanceOf(InternalServerException.class);

        assertThat(requests).hasValue(1);
        assertThat(shop.runs).isEmpty();
    }

    @Test
    void aBrokenStreamsTextDoesNotSlipPastAGuardrail() {
        AtomicBoolean paid = new AtomicBoolean();
        Assistant assistant = streaming(handler -> {
                    if (paid.getAndSet(true)) {
                        handler.onPartialResponse("rude");
                        handler.onError(new AuthenticationException("no"));
                    } else {
                        handler.onCompleteResponse(ChatResponse.builder()
                                .aiMessage(AiMessage.from(call("pay", B1)))
                                .build());
                    }
                })
                .outputGuardrails(new AgentLoopTest.Polite())
                .build();

        assertThat(Style.TOKEN_STREAM.ask(assistant, "Pay")).startsWith("The assistant could not finish");
    }

    @Test
    @Tag(Style.NEWER_RELEASE)
    void aFutureThatTimesOutCancelsTheRequestToTheModel() throws InterruptedException {
        CompletableFuture<ChatResponse> pending = new CompletableFuture<>();
        CountDownLatch sent = new CountDownLatch(1);
        ChatModel slow = new ChatModel() {
            @Override
            public CompletableFuture<ChatResponse> doChatAsync(ChatRequest request) {
                sent.countDown();
                return pending;
            }
        };

        CompletableFuture<String> answer = assistant().chatModel(slow).build().future("Hi");
        sent.await();
        answer.completeExceptionally(new IllegalStateException("timed out"));

        assertThatThrownBy(pending::join).isInstanceOf(CancellationException.class);
        assertThat(reports.take().stoppedBy()).contains(FailureClass.CANCELLED);
    }

    @Test
    @Tag(Style.NEWER_RELEASE)
    void aFutureThatTimesOutWhileItsReportIsHandledLeavesThePaymentUnreported() {
        CompletableFuture<CompletableFuture<String>> started = new CompletableFuture<>();
        CompletableFuture<Void> timedOut = new CompletableFuture<>();
        model.calls("pay", B1).says("Paid.");
        Assistant assistant = service(Assistant.class)
                .onReport(report -> {
                    started.join().completeExceptionally(new TimeoutException());
                    timedOut.complete(null);
                })
                .build();
        shop.afterPaying = bill -> started.join();

        started.complete(assistant.future("Pay"));
        timedOut.join();
        model.calls("pay", B1).says("Paid.");

        assertThat(service(Assistant.class).build().blocking("Pay")).contains("done once earlier");
        assertThat(shop.runs).containsExactly("B1");
    }

    @Test
    void anErrorIsNeverTurnedIntoANotice() {
        model.calls("pay", B1);

        assertThatThrownBy(() -> assistant().build().blocking("Pay"))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("no reply to request 2");

        assertThat(reports.remove().entries()).hasSize(1);
    }

    private BelayAiServices<Assistant> streaming(Consumer<StreamingChatResponseHandler> reply) {
        return assistant().streamingChatModel(new StreamingChatModel() {
            @Override
            public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
                reply.accept(handler);
            }
        });
    }

    @Test
    void aStreamsFinalResponseEndsWithTheNoticeAndTheStreamRunsOnce() {
        model.calls("refund", B1).says("Refunded!");
        CompletableFuture<ChatResponse> response = new CompletableFuture<>();
        TokenStream stream = assistant()
                .build()
                .tokens("Refund")
                .onCompleteResponse(response::complete)
                .onError(response::completeExceptionally);

        stream.start();

        assertThat(response.join().aiMessage().text()).startsWith("Refunded!\n\nPlease note:");
        assertThatThrownBy(stream::start).hasMessageContaining("runs once");
    }

    @InEveryStyle
    void aServiceWhoseBelayIsClosedFailsAsCancelled(Style style) {
        Assistant assistant = assistant().build();
        belay.close();

        assertThatThrownBy(() -> style.ask(assistant, "Pay"))
                .isInstanceOf(TaskFailedException.class)
                .hasMessageContaining("CANCELLED");
        assertThat(model.requests()).isEmpty();
    }
}
