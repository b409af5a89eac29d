package dev.belay.benchmarks.gauntlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.benchmarks.gauntlet.Contender.Kind;
import dev.belay.benchmarks.recording.Conversation;
import dev.belay.benchmarks.recording.Conversation.Call;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Every cell of the gauntlet, on one short conversation. */
class GauntletTest {
    private static Results results;

    @BeforeAll
    static void run() throws IOException {
        results = Gauntlet.run(List.of(new Conversation(
                "short",
                List.of(
                        List.of(new Call("1", "get_reservation_details", "{\"reservation_id\":\"R1\"}", "booked")),
                        List.of(
                                new Call("2", "cancel_reservation", "{\"reservation_id\":\"R9\"}", "Error: not found"),
                                new Call("3", "cancel_reservation", "{\"reservation_id\":\"R1\"}", "cancelled"))))));
    }

    private static Score score(Offer offer, Fault fault, Kind kind) {
        return results.total(new Cell(offer, fault, kind)::equals);
    }

    @Test
    void belayMeetsItsTargets() {
        assertThat(results.meetTheTargets()).as(results.markdown()).isTrue();
    }

    @Test
    void theBooksShowUpADuplicateAndAFalseReport() {
        assertThat(score(Offer.NEITHER, Fault.TIMEOUT_AFTER, Kind.PLAIN).duplicatesByClient())
                .isOne();
        assertThat(score(Offer.LOOK_UP, Fault.LATE_COMMIT, Kind.FAILSAFE).duplicatesByClient())
                .isOne();
        assertThat(score(Offer.KEYS, Fault.SCHEMA_DRIFT, Kind.PLAIN).falseReports())
                .isOne();
    }

    @Test
    void thePeersGetTheBenefitOfKeysAndLookUps() {
        assertThat(score(Offer.KEYS, Fault.LATE_COMMIT, Kind.PLAIN).completed()).isOne();
        assertThat(score(Offer.LOOK_UP, Fault.TIMEOUT_AFTER, Kind.FAILSAFE).completed())
                .isOne();
    }

    @Test
    void whatNothingCanSettleGoesToAPerson() {
        Score score = score(Offer.NEITHER, Fault.TIMEOUT_BEFORE, Kind.BELAY);

        assertThat(score.toAPerson()).isOne();
        assertThat(score.completed()).isZero();
    }

    @Test
    void aFinalLookUpCompletesALostWriteOnlyOnceTheUserIsAskedBack() {
        Score score = score(Offer.LOOK_UP, Fault.TIMEOUT_BEFORE, Kind.BELAY);

        assertThat(score.completed()).isOne();
        assertThat(score.completedInOneVisit()).isZero();
        assertThat(score.longestWait()).isCloseTo(Airline.LONGEST_DELAY, Duration.ofMinutes(2));
    }

    @Test
    void aTransactionalToolNeedsNoPersonWhateverTheFault() {
        Score score = results.total(cell -> cell.offer() == Offer.TRANSACTIONS);

        assertThat(score.completed()).as(results.markdown()).isEqualTo(Fault.values().length);
        assertThat(score.duplicates()).isZero();
    }

    @Test
    void halfAWriteIsNeverTakenForNone() {
        Score score = score(Offer.LOOK_UP, Fault.PARTIAL_BATCH, Kind.BELAY);

        assertThat(score.duplicates()).isZero();
        assertThat(score.toAPerson()).isOne();
    }

    @Test
    void aDuplicateByTheNetworkIsShownAndNotBlamedOnTheClient() {
        Score score = score(Offer.NEITHER, Fault.DUPLICATE_DELIVERY, Kind.BELAY);

        assertThat(score.duplicates()).isOne();
        assertThat(score.duplicatesByClient()).isZero();
    }
}
