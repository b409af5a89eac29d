package dev.belay.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.BelayEvent;
import dev.belay.FailureClass;
import dev.belay.Outcome.Status;
import dev.belay.support.Prerequisite;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Replays a real model's tool calls from tau-bench (Sierra, MIT licence), to show that no guard stops honest work. */
class AirlineReplayTest {
    record Conversation(String run, List<List<Call>> turns) {}

    record Call(String id, String name, String arguments, String result) {
        boolean wasRefused() {
            return result.startsWith("Error");
        }
    }

    private final Queue<Call> entered = new ConcurrentLinkedQueue<>();
    private final Queue<BelayEvent.Called> ended = new ConcurrentLinkedQueue<>();
    private volatile Call current;

    @RegisterExtension
    final BelayExtension kit = new BelayExtension()
            .tools(new Airline(() -> {
                entered.add(current);
                return current.result();
            }))
            .configure(builder -> builder.rejectOn(Airline.BookingException.class)
                    .listener(event -> {
                        if (event instanceof BelayEvent.Called call) {
                            ended.add(call);
                        }
                    }));

    @Test
    void everyRecordedCallEndsAsItDidInLife() throws IOException {
        List<Conversation> conversations = recorded();

        conversations.forEach(this::replay);

        List<Call> calls = conversations.stream()
                .flatMap(conversation -> conversation.turns().stream())
                .flatMap(List::stream)
                .toList();
        assertThat(conversations).hasSize(100);
        assertThat(calls).hasSize(572);
        // A refused call that is sent again unchanged may be answered from the ledger. Nothing else may be.
        assertThat(entered.stream().filter(call -> !call.wasRefused()))
                .isEqualTo(calls.stream().filter(call -> !call.wasRefused()).toList());
    }

    private void replay(Conversation conversation) {
        ScriptedModel model = new ScriptedModel();
        Assistant assistant = Assistant.of(kit.belay(), model, conversation.run());
        for (List<Call> turn : conversation.turns()) {
            for (Call call : turn) {
                model.replies(request -> {
                    current = call;
                    return AiMessage.from(ScriptedModel.call(call.id(), call.name(), call.arguments()));
                });
            }
            model.says("Anything else?");

            String answer = assistant.chat("Go on.");

            for (Call call : turn) {
                BelayEvent.Called end = ended.remove();
                assertThat(end.status())
                        .as("%s: %s", conversation.run(), call)
                        .isEqualTo(call.wasRefused() ? Status.FAILED : Status.SUCCEEDED);
                assertThat(end.failureClass().orElse(null)).isEqualTo(call.wasRefused() ? FailureClass.REJECTED : null);
            }
            if (turn.stream().noneMatch(Call::wasRefused)) {
                assertThat(answer).as("an answer with no notice").isEqualTo("Anything else?");
            }
        }
        assertModelGotTheRecordedResults(conversation, model);
    }

    private static void assertModelGotTheRecordedResults(Conversation conversation, ScriptedModel model) {
        List<Call> calls = conversation.turns().stream().flatMap(List::stream).toList();
        List<String> results = model.lastRequest().messages().stream()
                .filter(ToolExecutionResultMessage.class::isInstance)
                .map(message -> ((ToolExecutionResultMessage) message).text())
                .toList();
        assertThat(results).hasSameSizeAs(calls);
        for (int i = 0; i < calls.size(); i++) {
            assertThat(results.get(i))
                    .as(conversation.run())
                    .contains(calls.get(i).result());
        }
    }

    private static List<Conversation> recorded() throws IOException {
        Path file = Prerequisite.outsideData("airline/conversations.jsonl");
        return new ObjectMapper()
                .readerFor(Conversation.class)
                .<Conversation>readValues(Files.readString(file))
                .readAll();
    }
}
