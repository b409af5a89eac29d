package dev.belay.ledger;

import static dev.belay.OperationState.DEFERRED;
import static dev.belay.OperationState.FAILED;
import static dev.belay.OperationState.RUNNING;
import static dev.belay.OperationState.SUCCEEDED;
import static dev.belay.OperationState.UNKNOWN;
import static dev.belay.Waits.until;
import static dev.belay.ledger.Draft.writers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.HistoryEntry;
import dev.belay.LedgerException;
import dev.belay.OperationQuery;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.LookupResult;
import dev.belay.internal.operation.ApprovalDecision;
import dev.belay.internal.operation.Attempts;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Intent.Terms;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.OperationStatus;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.Reporting;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A write is stored whole or not at all, and only on the versions that it was decided on. */
interface CommitContract extends LedgerFixture {
    @Test
    default void everyFieldComesBackFromAnotherWorker() {
        Instant t = Instant.parse("2031-02-03T04:05:06.123456Z");
        Caller caller = Caller.conversation("c").withTenant("acme").withPrincipal("u-7");
        Intent intent = new Intent(
                draft().id,
                "tool",
                "signature",
                "fingerprint",
                caller,
                "scope",
                41,
                new Intent.Key("hash", "label"),
                "twin",
                "dependency",
                "owner",
                ToolEffect.Kind.KEYED,
                Duration.ofDays(36_500),
                true,
                false,
                "earlier",
                "trace",
                "reply",
                t,
                new ClockOffset("boot", 3),
                new Terms("Pay {amount}", List.of("order.id", "payee"), true, true),
                new Intent.Undo("original", "before", true));
        StoredOperation operation = new StoredOperation(
                intent,
                1,
                2,
                false,
                new OperationStatus(UNKNOWN, t.plusSeconds(1), FailureClass.RATE_LIMITED, true, t.plusSeconds(2)),
                new Attempts(
                        12,
                        Set.of(1, 12),
                        Set.of(12),
                        t.plusSeconds(3),
                        "runner",
                        t.plusSeconds(4),
                        t.plusSeconds(5),
                        new ClockOffset("boot", -1),
                        Draft.CLOCK,
                        new Moment(t.plusSeconds(10), Draft.CLOCK),
                        t.plusSeconds(11)),
                new Consent(
                        Consent.User.JUST_ASKED,
                        true,
                        2,
                        List.of("ops-1", "ops\n2"),
                        "newer",
                        true,
                        true,
                        true,
                        new Moment(t.plusSeconds(12), new ClockOffset("boot", 5))),
                new ApprovalDecision(true, "ops", t.plusSeconds(6), new ClockOffset("boot", 4)),
                new Payload("arguments", "shown", "output", "message"),
                new Reporting("task", "seer", true, true, t.plusSeconds(7), 43),
                new PendingWork(
                        t.plusSeconds(8), PendingWork.Request.RECONCILE, false, true, true, 9, t.plusSeconds(9)),
                new StoredOperation.Reversal("undo", true),
                "");
        List<HistoryEntry> history = List.of(
                new HistoryEntry(t, HistoryEntry.Kind.APPROVED, DEFERRED, Optional.of("ops"), "fine"),
                new HistoryEntry(t.plusSeconds(1), HistoryEntry.Kind.IN_DOUBT, UNKNOWN, Optional.empty(), ""));

        assertThat(ledger().commit(NO_GUARDS, List.of(new Change(operation, history))))
                .isTrue();

        Ledger other = worker();
        assertThat(other.get(operation.id())).contains(operation);
        assertThat(other.history(operation.id())).isEqualTo(history);
        assertThat(other.get("no such id")).isEmpty();
        assertThat(other.history("no such id")).isEmpty();
    }

    @Test
    default void anyTextComesBackAsItWas() {
        String noise = new Random(1)
                .ints(5_000, 0, 0x10000)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
        for (String text :
                List.of("a\0b", "\ud83d", "\ude00\ud83d😀", "\u001a0000", "'\"\n\\$1 %s ? {schema}", noise)) {
            Draft draft = draft().with(d -> {
                d.payload = new Payload(text, text, text, text);
                d.key = new Intent.Key(d.id, text);
            });
            ledger().commit(NO_GUARDS, draft.write(1, text));

            assertThat(stored(draft)).isEqualTo(draft.at(1));
            assertThat(writers(ledger(), draft)).containsExactly(text);
            assertThat(listed(OperationQuery.all().withSearch(text))).containsExactly(draft.id);
        }
    }

    @Test
    default void aWriteNeedsTheVersionBeforeIt() {
        Draft draft = draft();

        assertThat(ledger().commit(NO_GUARDS, draft.write(2, "before the insert")))
                .isFalse();
        assertThat(ledger().commit(NO_GUARDS, draft.write(1, "first"))).isTrue();
        assertThat(ledger().commit(NO_GUARDS, draft.write(1, "insert again"))).isFalse();
        assertThat(ledger().commit(NO_GUARDS, draft.write(3, "skips one"))).isFalse();
        assertThat(ledger().commit(NO_GUARDS, draft.in(SUCCEEDED).write(2, "second")))
                .isTrue();
        assertThat(ledger().commit(NO_GUARDS, draft.in(FAILED).write(2, "stale")))
                .isFalse();

        assertThat(stored(draft)).isEqualTo(draft.in(SUCCEEDED).at(2));
        assertThat(writers(ledger(), draft)).containsExactly("first", "second");
    }

    @Test
    default void aStaleGuardOrRowUndoesTheWholeCommit() {
        List<Guard> read = guards("scope", "key");
        assertThat(read).containsExactly(Guard.absent("scope"), Guard.absent("key"));
        Draft winner = draft();
        ledger().commit(guards("elsewhere", "key"), winner.write(1, "winner"));

        Draft loser = draft();
        assertThat(ledger().commit(read, loser.write(1, "loser"))).isFalse();
        for (int inserts : List.of(1, 10)) {
            List<Change> changes = new ArrayList<>(winner.write(3, "stale"));
            changes.addAll(loser.write(1, "loser"));
            IntStream.range(1, inserts).forEach(i -> changes.addAll(draft().write(1, "loser")));
            assertThat(ledger().commit(guards("scope", "key"), changes)).isFalse();
        }

        assertThat(listed(OperationQuery.all())).containsExactly(winner.id);
        assertThat(guards("scope", "key")).extracting(Guard::version).containsExactly(0L, 1L);
    }

    @Test
    default void racingWorkersTakeEachSequenceOnce() {
        List<Ledger> workers = List.of(ledger(), worker(), worker());

        Threads.race(12, thread -> {
            Ledger mine = workers.get(thread % 3);
            for (int made = 0; made < 4; ) {
                LookupResult read = mine.read(new Lookup("scope", "task", null, null, null));
                Draft draft = new Draft(mine.now()).reported().with(d -> d.sequence = read.nextSequence());
                made += mine.commit(read.guards(), draft.write(1, "racer")) ? 1 : 0;
            }
            return thread;
        });

        assertThat(ledger().list(OperationQuery.all()).items())
                .extracting(operation -> (int) operation.intent().sequence())
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 48).boxed().toList());
    }

    @Test
    default void aWriteOnAbsentGuardsFailsIfAnyOperationHasOneOfTheirNames() {
        Draft first = draft().with(d -> d.key = new Intent.Key("key", "R1"));
        assertThat(ledger().commit(absent("scope", "key"), first.write(1, "first")))
                .isTrue();

        Threads.race(24, thread -> {
            List<Guard> guards =
                    absent(thread % 3 == 0 ? "scope" : "scope " + thread, thread % 3 == 1 ? "key" : "key " + thread);
            Draft draft = new Draft(ledger().now());
            boolean isNew = thread % 3 == 2;

            assertThat(ledger().commit(guards, draft.write(1, "guessed"))).isEqualTo(isNew);
            assertThat(ledger().get(draft.id).isPresent()).isEqualTo(isNew);
            assertThat(guards("scope " + thread, "key " + thread))
                    .extracting(Guard::version)
                    .containsOnly(isNew ? 1L : 0L);
            return thread;
        });
    }

    private static List<Guard> absent(String scope, String key) {
        return List.of(Guard.absent(scope), Guard.absent(key));
    }

    @Test
    default void oneCallersConflictFailsNoOther() {
        ledger().commit(List.of(Guard.absent("taken")), List.of());

        Threads.race(24, thread -> {
            for (int round = 0; round < 5; round++) {
                // Each stale caller also wants the guard that its neighbour must get.
                Guard shared = Guard.absent("pair " + thread / 2 + " in round " + round);
                boolean stale = thread % 2 == 0;
                Draft draft = new Draft(ledger().now());
                List<Guard> guards = stale ? List.of(shared, Guard.absent("taken")) : List.of(shared);
                assertThat(ledger().commit(guards, draft.write(1, "racer"))).isEqualTo(!stale);
                assertThat(ledger().get(draft.id).isPresent()).isEqualTo(!stale);
            }
            return thread;
        });

        assertThat(ledger().backlog(null).count(RUNNING)).isEqualTo(60);
    }

    @Test
    default void anInterruptLosesNoWriteAndStaysSet() {
        Draft draft = draft();
        Thread.currentThread().interrupt();
        try {
            draft.save(ledger());
            assertThat(stored(draft)).isEqualTo(draft.at(1));
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    default void writersThatAreInterruptedAllTheTimeLoseNothing() throws Exception {
        List<Draft> drafts = Stream.generate(this::draft).limit(4).toList();
        List<FutureTask<Boolean>> writes = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (Draft draft : drafts) {
            FutureTask<Boolean> write = new FutureTask<>(() -> {
                for (int i = 0; i < 10; i++) {
                    Thread.interrupted();
                    assertThat(stored(draft.save(ledger())).version()).isEqualTo(draft.version);
                }
                return true;
            });
            writes.add(write);
            threads.add(threads.size() % 2 == 0 ? virtualIfPossible(write) : new Thread(write));
        }

        threads.forEach(Thread::start);
        until(() -> {
            threads.forEach(Thread::interrupt);
            return writes.stream().allMatch(Future::isDone);
        });

        for (FutureTask<Boolean> write : writes) {
            assertThat(write.get()).isTrue();
        }
        assertThat(drafts)
                .allSatisfy(draft -> assertThat(ledger().history(draft.id)).hasSize(10));
    }

    private static Thread virtualIfPossible(Runnable work) throws ReflectiveOperationException {
        if (Runtime.version().feature() < 21) {
            return new Thread(work);
        }
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (Thread) Class.forName("java.lang.Thread$Builder")
                .getMethod("unstarted", Runnable.class)
                .invoke(builder, work);
    }

    @Test
    default void closingUnderLoadAnswersEveryCallerTruthfully() {
        Ledger closing = worker();
        Queue<String> stored = new ConcurrentLinkedQueue<>();

        Threads.race(24, thread -> {
            if (thread == 0) {
                until(() -> stored.size() >= 100);
                closing.close();
            }
            assertThatExceptionOfType(LedgerException.class)
                    .isThrownBy(() -> {
                        while (true) {
                            stored.add(new Draft(closing.now()).save(closing).id);
                        }
                    })
                    .withMessageContaining("is closed")
                    .matches(e -> !e.mayHaveCommitted());
            return thread;
        });

        assertThat(ledger().backlog(null).count(RUNNING)).isEqualTo(stored.size());
    }

    @Test
    default void aClosedLedgerRefusesWorkButTellsTheTime() {
        ledger().close();

        assertThatExceptionOfType(LedgerException.class)
                .isThrownBy(() -> ledger().get("id"))
                .withMessageContaining("is closed");
        assertThatExceptionOfType(LedgerException.class)
                .isThrownBy(() -> draft().save(ledger()))
                .withMessageContaining("is closed")
                .matches(e -> !e.mayHaveCommitted());
        assertThat(ledger().now()).matches(now -> now.equals(now.truncatedTo(ChronoUnit.MICROS)));
    }
}
