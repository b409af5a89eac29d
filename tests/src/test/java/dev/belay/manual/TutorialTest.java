package dev.belay.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Reconciliation;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The steps of docs/tutorial.md, run. Each subclass of {@code Bookings} stands for an edit that the reader makes. */
class TutorialTest {
    interface Assistant {
        String chat(String message);
    }

    static class BookingException extends RuntimeException {
        private static final long serialVersionUID = 1;

        BookingException(String message) {
            super(message);
        }
    }

    static class Bookings {
        final List<String> cancelled = new CopyOnWriteArrayList<>();

        @Tool("Look up a booking")
        @ReadOnly
        String findBooking(String number) {
            if (!List.of("B1", "B2").contains(number)) {
                throw new BookingException("There is no booking " + number);
            }
            return cancelled.contains(number) ? "cancelled" : "booked";
        }

        @Tool("Cancel a booking")
        @SideEffect(label = "Cancel booking {number}")
        String cancelBooking(@Subject String number) throws IOException {
            findBooking(number);
            cancelled.add(number);
            return "cancelled";
        }
    }

    static class ConfirmedBookings extends Bookings {
        @Override
        @Tool("Cancel a booking")
        @SideEffect(label = "Cancel booking {number}", confirm = true)
        String cancelBooking(@Subject String number) throws IOException {
            return super.cancelBooking(number);
        }
    }

    static class UnreliableBookings extends Bookings {
        @Override
        String cancelBooking(String number) throws IOException {
            findBooking(number);
            cancelled.add(number);
            throw new SocketTimeoutException("The hotel did not answer");
        }
    }

    static class ReconciledBookings extends UnreliableBookings {
        @Reconciles("cancelBooking")
        Reconciliation<String> findCancellation(String number) {
            return cancelled.contains(number) ? Reconciliation.applied("cancelled") : Reconciliation.notSeenYet();
        }
    }

    private interface Chat {
        void hold(Belay belay, Assistant assistant, ScriptedModel model) throws IOException;
    }

    @TempDir
    Path directory;

    @Test
    void aRefusalReachesTheModelAndARepeatedCallRunsOnce() throws IOException {
        Bookings bookings = new Bookings();
        run(bookings, (belay, assistant, model) -> {
            model.calls("cancelBooking", "{\"number\":\"B9\"}").says("I cannot find B9.");
            String answer = assistant.chat("Please cancel B9");

            assertTutorialShows(answer);
            assertThat(model.lastRequest().toString()).contains("There is no booking B9");
            assertThat(belay.operations().list(OperationState.NEEDS_REVIEW)).isEmpty();

            String call = "{\"number\":\"B1\"}";
            model.calls("cancelBooking", call).calls("cancelBooking", call).says("B1 is cancelled.");
            assistant.chat("Sorry, I meant B1");
            assertThat(bookings.cancelled).containsExactly("B1");
        });
    }

    @Test
    void aCancellationWaitsForTheUsersYes() throws IOException {
        Bookings bookings = new ConfirmedBookings();
        run(bookings, (belay, assistant, model) -> {
            model.calls("cancelBooking", "{\"number\":\"B1\"}")
                    .says("One moment.")
                    .says("B1 is cancelled.");
            String question = assistant.chat("Please cancel B1");
            assertThat(bookings.cancelled).isEmpty();
            String answer = assistant.chat("yes");

            assertTutorialShows(question);
            assertThat(answer).isEqualTo("B1 is cancelled.");
            assertThat(bookings.cancelled).containsExactly("B1");
        });
    }

    @Test
    void aLostReplyWaitsForAnOperatorsFinding() throws IOException {
        Bookings bookings = new UnreliableBookings();
        run(bookings, (belay, assistant, model) -> {
            model.calls("cancelBooking", "{\"number\":\"B2\"}").says("B2 is cancelled.");
            String answer = assistant.chat("Please cancel B2");

            for (Operation doubt : belay.operations().list(OperationState.NEEDS_REVIEW)) {
                belay.operations().resolve(doubt.id(), Effect.APPLIED, "ops-1", "The hotel shows it as cancelled");
            }

            assertTutorialShows(answer.substring(0, answer.indexOf("Your reference is")));
            assertThat(belay.operations().list(OperationState.SUCCEEDED)).hasSize(1);
            assertThat(bookings.cancelled).containsExactly("B2");
        });
    }

    @Test
    void aReconcilerSettlesALostReplyWithinTheCall() throws IOException {
        Bookings bookings = new ReconciledBookings();
        run(bookings, (belay, assistant, model) -> {
            model.calls("cancelBooking", "{\"number\":\"B2\"}").says("B2 is cancelled.");

            assertThat(assistant.chat("Please cancel B2")).isEqualTo("B2 is cancelled.");
            assertThat(bookings.cancelled).containsExactly("B2");
        });
    }

    private void run(Bookings bookings, Chat chat) throws IOException {
        Path ledger = directory.resolve("belay.db");
        ScriptedModel model = new ScriptedModel();
        try (Belay belay = Belay.builder()
                .ledger(ledger)
                .tools(bookings)
                .rejectOn(BookingException.class)
                .build()) {
            Assistant assistant = BelayAiServices.builder(Assistant.class, belay)
                    .chatModel(model)
                    .chatMemory(MessageWindowChatMemory.withMaxMessages(50))
                    .build();
            chat.hold(belay, assistant, model);
        }
    }

    private static void assertTutorialShows(String answer) throws IOException {
        assertThat(Files.readString(Path.of(System.getProperty("belay.root"), "docs", "tutorial.md")))
                .containsIgnoringWhitespaces("```text" + answer);
    }
}
