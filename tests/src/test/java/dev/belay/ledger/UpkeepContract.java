package dev.belay.ledger;

import static dev.belay.OperationState.FAILED;
import static dev.belay.OperationState.NEEDS_REVIEW;
import static dev.belay.OperationState.SUCCEEDED;
import static dev.belay.OperationState.UNKNOWN;
import static dev.belay.ledger.Draft.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.OperationQuery;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.StoredOperation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reports, leases, the claims of recovery, and retention. */
interface UpkeepContract extends LedgerFixture {
    @Test
    default void reportsOnlyWhatIsUnreportedAndAsItWasSeen() {
        Draft seen = draft().in(SUCCEEDED).save(ledger());
        Draft corrected = draft().in(SUCCEEDED).save(ledger());
        Draft earlier = save(SUCCEEDED, Draft::reported);
        ledger().commit(guards("scope", null), List.of());
        ledger().commit(guards("scope", null), List.of());
        Instant before = ledger().now();

        worker().markReported(List.of(
                seen.seenAs(SUCCEEDED), corrected.seenAs(FAILED), earlier.seenAs(SUCCEEDED), draft().seenAs(FAILED)));

        assertThat(stored(seen).version()).isEqualTo(2);
        assertThat(stored(seen).reporting().reportedSequence()).isEqualTo(2);
        assertThat(stored(seen).reporting().reportedAt())
                .isBetween(before.minus(MINUTE), ledger().now().plus(MINUTE));
        assertThat(stored(corrected)).isEqualTo(corrected.at(1));
        assertThat(stored(earlier)).isEqualTo(earlier.at(1));
    }

    @Test
    default void aDefinitionIsStoredOnlyOverTheOneThatWasRead() {
        assertThat(ledger().define("pay", null, "first")).isTrue();
        assertThat(worker().define("pay", null, "rival")).isFalse();
        assertThat(worker().define("pay", "first", "second")).isTrue();
        assertThat(ledger().define("pay", "first", "stale")).isFalse();
        assertThat(ledger().definitions()).containsExactly(Map.entry("pay", "second"));
    }

    @Test
    default void aLeaseOnlyMovesForward() {
        Draft draft = draft().save(ledger());
        Instant later = ledger().now().plus(MINUTE);

        ledger().renewLeases(List.of(draft.id, "gone"), later, Draft.CLOCK);
        ledger().renewLeases(List.of(draft.id), later.minusSeconds(1), Draft.CLOCK);

        assertThat(stored(draft).attempts().leaseUntil()).isEqualTo(later);
        assertThat(stored(draft).version()).isEqualTo(3);
    }

    @Test
    default void claimsOwnAndOrphanedWorkLongestDueFirst() {
        Instant now = ledger().now();
        Duration hour = Duration.ofHours(1);
        Draft recent = save(UNKNOWN, d -> d.dueAt = now.minusSeconds(1));
        Draft overdue = save(UNKNOWN, d -> d.dueAt = now.minus(MINUTE));
        Draft orphan = save(UNKNOWN, d -> d.with(o -> o.tool = "other").dueAt = now.minus(MONTH));
        save(UNKNOWN, d -> d.with(o -> o.tool = "other").dueAt = now.minus(MINUTE));
        save(UNKNOWN, d -> d.dueAt = now.plus(MONTH));
        draft().save(ledger());

        List<StoredOperation> claimed = ledger().claimDue(Set.of("refund"), hour, hour, 2);

        assertThat(claimed).containsExactly(stored(orphan), stored(overdue));
        assertThat(stored(orphan).version()).isEqualTo(2);
        assertThat(stored(orphan).pendingWork().dueAt()).isAfter(now.plus(hour).minus(MINUTE));
        assertThat(ledger().claimDue(Set.of(), hour, hour, 9)).isEmpty();
        assertThat(ids(ledger().claimDue(Set.of("refund"), hour, hour, 9))).containsExactly(recent.id);
    }

    @Test
    default void noTwoWorkersClaimTheSameWork() {
        List<String> due = Stream.generate(() -> save(UNKNOWN, d -> d.dueAt = Instant.EPOCH).id)
                .limit(20)
                .toList();
        List<Ledger> workers = List.of(ledger(), worker(), worker(), worker());

        List<List<String>> claims =
                Threads.race(4, i -> ids(workers.get(i).claimDue(Set.of("refund"), MONTH, MONTH, 5)));

        assertThat(claims.stream().flatMap(List::stream)).containsExactlyInAnyOrderElementsOf(due);
    }

    @Test
    default void purgesOnlyWhatSettledLongAgoAndKeepsItsKey() {
        Instant cutoff = ledger().now().plus(MONTH);
        Draft gone = draft().in(FAILED).save(ledger());
        Draft keyed = save(SUCCEEDED, d -> d.key = new Intent.Key("key", "R1"));
        Draft open = draft().in(NEEDS_REVIEW).save(ledger());
        Draft due = save(FAILED, d -> d.dueAt = cutoff);
        Draft settledLate = save(SUCCEEDED, d -> d.since = cutoff);

        assertThat(ledger().purge(cutoff, 1)).isEqualTo(1);
        assertThat(ledger().purge(cutoff, 9)).isEqualTo(1);
        assertThat(ledger().purge(cutoff, 9)).isZero();

        assertThat(ledger().get(gone.id)).isEmpty();
        assertThat(listed(OperationQuery.all())).containsExactly(open.id, due.id, settledLate.id);
        StoredOperation tombstone = stored(keyed);
        assertThat(tombstone.tombstone()).isTrue();
        assertThat(tombstone.state()).isEqualTo(SUCCEEDED);
        assertThat(tombstone.payload()).isEqualTo(new Payload(null, null, null, null));
        assertThat(tombstone.intent().key()).isEqualTo(new Intent.Key("key", ""));
        assertThat(tombstone.reporting().reportedAt()).isNotNull();
        assertThat(ledger().history(keyed.id)).isEmpty();
        assertThat(ledger().read(new Lookup("new", "task", "call", "key", null)).operations())
                .containsExactly(tombstone);
    }

    @Test
    default void purgesASuccessWhoseTaskNeverEnded() {
        draft().succeedFor("task", ledger());
        draft().with(d -> d.key = new Intent.Key("key", "R1")).succeedFor("task", ledger());

        assertThat(ledger().purge(ledger().now().plus(MONTH), 9)).isEqualTo(2);
        assertThat(listed(OperationQuery.all())).isEmpty();
    }

    @Test
    default void aSuccessWhoseTaskNeverEndedIsNoWorkForRecoveryAndStaysListedAndUnreported() {
        Draft handed = draft().succeedFor("abandoned", ledger());
        assertThat(stored(handed)).isEqualTo(handed.at(2));
        pass(Duration.ofHours(2));
        Draft due = save(UNKNOWN, d -> d.dueAt = d.createdAt);

        assertThat(ids(ledger().claimDue(Set.of("refund"), MONTH, MINUTE, 1))).containsExactly(due.id);

        assertThat(listed(OperationQuery.all().withTool("refund").withStates(SUCCEEDED)))
                .containsExactly(handed.id);
        assertThat(ledger().read(new Lookup("scope", "task", null, null, null)).operations())
                .contains(handed.at(2));
    }

    @Test
    default void purgesNoMoreThanItsLimit() {
        List<Change> changes = new ArrayList<>();
        IntStream.range(0, 260)
                .forEach(i -> changes.addAll(draft().in(SUCCEEDED).write(1, "test")));
        ledger().commit(NO_GUARDS, changes);

        assertThat(ledger().purge(ledger().now().plus(MONTH), 250)).isEqualTo(250);
        assertThat(listed(OperationQuery.all())).hasSize(10);
    }

    @Test
    default void aGuardStaysWhileAnOperationHasItsNameAndAStaleReadNeverMatchesItsSuccessor() {
        Draft open = draft().in(NEEDS_REVIEW);
        ledger().commit(guards("scope", null), open.write(1, "test"));
        List<Guard> stale = guards("scope", null);
        ledger().commit(
                        guards("scope", "key"),
                        draft().in(SUCCEEDED)
                                .with(d -> d.key = new Intent.Key("key", "R1"))
                                .write(1, "test"));
        pass(MONTH);

        assertThat(ledger().purge(ledger().now(), 9)).isOne();
        assertThat(guards("scope", "key")).extracting(Guard::version).containsExactly(2L, 1L);

        ledger().commit(NO_GUARDS, open.in(FAILED).write(2, "test"));
        assertThat(ledger().purge(ledger().now(), 9)).isOne();
        assertThat(guards("scope", "key")).extracting(Guard::version).containsExactly(0L, 1L);

        assertThat(ledger().commit(guards("scope", null), List.of())).isTrue();
        assertThat(ledger().commit(stale, List.of())).isFalse();
    }
}
