package dev.belay.benchmarks.ordinary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.benchmarks.ordinary.Tally.Count;
import dev.belay.benchmarks.recording.Conversation;
import dev.belay.benchmarks.recording.Conversation.Call;
import dev.belay.support.Prerequisite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrdinaryDayTest {
    private static final String R1 = "{\"reservation_id\":\"R1\"}";
    private static final Call REFUSED = new Call("1", "cancel_reservation", R1, "Error: it has been flown");

    @TempDir
    Path ledgers;

    @Test
    void withSubjectsTheRecordedDayCostsNothing() throws IOException {
        List<Conversation> recorded = Conversation.read(Prerequisite.outsideData("airline/conversations.jsonl"));

        Tally tally = OrdinaryDay.run(Setup.SUBJECTS, recorded, ledgers);

        assertThat(tally.misses()).isEmpty();
        assertThat(tally.of(Count.NOTICES)).isPositive();
    }

    @Test
    void theCostOfAnUndeclaredRefusalIsCounted() {
        Tally tally = play(Setup.UNDECLARED, REFUSED, new Call("2", "update_reservation_baggages", R1, "updated"));

        assertThat(tally.of(Count.REVIEWS)).isOne();
        assertThat(tally.of(Count.BLOCKED_CALLS)).isOne();
        assertThat(tally.of(Count.HIDDEN_REASONS)).isOne();
    }

    @Test
    void aCheckThatANoteAsksForIsAnExtraRound() {
        // Belay asks for no check on a day with no fault, so here a plain tool returns the note.
        String note = "[belay-note]\noperation_id: 7 status: OUTCOME_UNKNOWN next_action: CHECK_OPERATION";

        Tally tally = play(Setup.PLAIN, new Call("1", "check_operation", "{}", note));

        assertThat(tally.of(Count.EXTRA_ROUNDS)).isOne();
    }

    @Test
    void aRefusalNeedsANoticeEvenIfAnotherReservationWasChanged() {
        Call other = new Call("2", "cancel_reservation", "{\"reservation_id\":\"R2\"}", "cancelled");

        assertThat(play(Setup.PLAIN, REFUSED, other).misses()).containsOnlyKeys(Count.MISSING_NOTICES);
        assertThat(play(Setup.SUBJECTS, REFUSED, other).misses()).isEmpty();
    }

    private Tally play(Setup setup, Call... turn) {
        return OrdinaryDay.run(setup, List.of(new Conversation("short", List.of(List.of(turn)))), ledgers);
    }
}
