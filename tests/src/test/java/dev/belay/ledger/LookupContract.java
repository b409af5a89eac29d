package dev.belay.ledger;

import static dev.belay.OperationState.FAILED;
import static dev.belay.OperationState.NEEDS_REVIEW;
import static dev.belay.OperationState.RUNNING;
import static dev.belay.OperationState.SUCCEEDED;
import static dev.belay.OperationState.UNKNOWN;
import static dev.belay.ledger.Draft.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.belay.Activity;
import dev.belay.Backlog;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Page;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.LookupResult;
import dev.belay.internal.operation.Change;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.Reporting;
import dev.belay.internal.operation.StoredOperation;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a call finds around it, and what an operator can list. */
interface LookupContract extends LedgerFixture {
    @Test
    default void aCallFindsTheUnreportedAndItsLatestEquals() {
        Consumer<Draft> other = d -> d.fingerprint = "other";
        Draft open = save(UNKNOWN, other);
        Draft seenByA = save(SUCCEEDED, other.andThen(d -> d.reporting = Reporting.NOTHING.withSeenBy("a")));
        Draft seenByZ = save(SUCCEEDED, other.andThen(d -> d.reporting = Reporting.NOTHING.withSeenBy("z")));
        save(SUCCEEDED, other.andThen(d -> d.reporting = Reporting.NOTHING.withSeenBy("me")));
        save(SUCCEEDED, other.andThen(Draft::reported));
        save(UNKNOWN, d -> d.scope = "elsewhere");
        Consumer<Draft> mine = d -> d.reporting = Reporting.NOTHING.withSeenBy("me");
        Draft latestOfMine = save(SUCCEEDED, mine.andThen(d -> d.sequence = 11));
        save(SUCCEEDED, mine.andThen(d -> d.sequence = 10));
        Draft unreported = save(FAILED, d -> d.sequence = 9);
        Draft latestDone = save(SUCCEEDED, d -> d.reported().sequence = 8);
        Draft latestFailed = save(FAILED, d -> d.reported().sequence = 7);
        save(SUCCEEDED, d -> d.reported().sequence = 6);
        save(FAILED, d -> d.reported().sequence = 5);

        assertThat(ids(ledger().read(new Lookup("scope", "me", null, null, null))
                        .operations()))
                .containsExactlyInAnyOrder(open.id, seenByA.id, seenByZ.id, unreported.id);
        assertThat(ids(ledger().read(new Lookup("scope", "me", "call", null, null))
                        .operations()))
                .containsExactlyInAnyOrder(
                        open.id,
                        seenByA.id,
                        seenByZ.id,
                        unreported.id,
                        latestOfMine.id,
                        latestFailed.id,
                        latestDone.id);
    }

    @Test
    default void findsWhatWasReportedFromASequenceOn() {
        Draft approved = save(SUCCEEDED, d -> d.reported().sequence = 5);
        Draft declined = save(FAILED, d -> d.reported().sequence = 6);
        save(SUCCEEDED, d -> d.sequence = 5);
        save(SUCCEEDED, d -> d.reported().sequence = 4);
        save(SUCCEEDED, d -> d.with(o -> o.sequence = 5).reported().scope = "elsewhere");

        assertThat(ledger().reportedFrom("scope", 5)).containsExactlyInAnyOrder(approved.id, declined.id);
    }

    @Test
    default void aCallFindsOnlyTheRequestsOfItsToolOrDependencyAndAnOpeningOnlyTheNewest() {
        Consumer<Draft> request = d -> {
            d.needsApproval = true;
            d.reporting = Reporting.NOTHING.withSeenBy("earlier");
        };
        Draft sameTool = save(OperationState.AWAITING_APPROVAL, request.andThen(d -> d.tool = "pay"));
        Draft sameDependency = save(OperationState.AWAITING_APPROVAL, request.andThen(d -> d.dependency = "bank"));
        List<String> unrelated = IntStream.range(0, Lookup.REQUESTS_AT_OPENING)
                .mapToObj(n -> save(OperationState.AWAITING_APPROVAL, request.andThen(d -> d.sequence = 2L + n)).id)
                .toList();

        assertThat(ids(ledger().read(new Lookup("scope", "me", "other", null, null, "pay", "bank"))
                        .operations()))
                .containsExactlyInAnyOrder(sameTool.id, sameDependency.id);
        assertThat(ids(ledger().read(new Lookup("scope", "earlier", "call", null, null, "pay", "bank"))
                        .operations()))
                .containsExactly(sameTool.id);
        assertThat(ids(ledger().read(new Lookup("scope", "me", null, null, null))
                        .operations()))
                .containsExactlyInAnyOrderElementsOf(unrelated);
    }

    @Test
    default void fingerprintsThatStartAlikeAreNotEqual() {
        Draft equal = save(SUCCEEDED, d -> d.reported().fingerprint = "0123456789a");
        save(SUCCEEDED, d -> d.with(o -> o.sequence = 2).reported().fingerprint = "0123456789b");

        assertThat(ids(ledger().read(new Lookup("scope", "me", "0123456789a", null, null))
                        .operations()))
                .containsExactly(equal.id);
    }

    @Test
    default void aCallFindsItsKeyAndItsTwinsInOtherConversations() {
        Consumer<Draft> keyed = d -> d.reported().key = new Intent.Key("key", "R1");
        save(FAILED, keyed);
        Draft latestFailed = save(FAILED, keyed);
        save(FAILED, keyed.andThen(d -> d.fingerprint = "other"));
        Draft done = save(SUCCEEDED, keyed.andThen(d -> d.fingerprint = "other"));
        Map<OperationState, String> twins = new EnumMap<>(OperationState.class);
        Stream.of(OperationState.values())
                .forEach(state -> twins.put(state, save(state, d -> d.unnamedKey = "twin").id));
        save(SUCCEEDED, d -> d.reported().unnamedKey = "twin");

        LookupResult found = ledger().read(new Lookup("new", "me", "call", "key", "twin"));

        assertThat(found.guards()).extracting(Guard::name).containsExactly("new", "key", "twin");
        assertThat(ids(found.operations()))
                .containsExactlyInAnyOrder(
                        latestFailed.id,
                        done.id,
                        twins.get(OperationState.AWAITING_APPROVAL),
                        twins.get(RUNNING),
                        twins.get(UNKNOWN),
                        twins.get(NEEDS_REVIEW),
                        twins.get(OperationState.ACCEPTED),
                        twins.get(SUCCEEDED));
    }

    @Test
    default void onlyALaterReportedDifferentSuccessIsAChange() {
        save(SUCCEEDED, d -> d.reported().sequence = 2);
        save(SUCCEEDED, d -> d.sequence = 3);
        save(FAILED, d -> d.reported().sequence = 4);

        assertThat(ledger().changedSince("scope", 1, "other")).isTrue();
        assertThat(ledger().changedSince("scope", 1, "call")).isFalse();
        assertThat(ledger().changedSince("scope", 2, "other")).isFalse();
        assertThat(ledger().changedSince("elsewhere", 1, "other")).isFalse();
    }

    @Test
    default void findsTheRepeatOfAnOperation() {
        Draft first = draft().save(ledger());
        Draft repeat = save(RUNNING, d -> d.repeatOf = first.id);

        assertThat(ledger().repeatOf(first.id)).contains(repeat.at(1));
        assertThat(ledger().repeatOf(repeat.id)).isEmpty();
    }

    @Test
    default void listsOldestFirstPageByPage() {
        List<String> all = Stream.concat(Stream.of(OperationState.values()), Stream.of(RUNNING, FAILED))
                .map(state -> draft().in(state).save(ledger()).id)
                .toList();
        OperationQuery query = OperationQuery.all().withLimit(4);

        Page<StoredOperation> first = ledger().list(query);
        Page<StoredOperation> second =
                ledger().list(query.withAfter(first.next().orElseThrow()));
        Page<StoredOperation> last = ledger().list(query.withAfter(second.next().orElseThrow()));

        assertThat(Stream.of(first, second, last).flatMap(page -> ids(page.items()).stream()))
                .containsExactlyElementsOf(all);
        assertThat(last.next()).isEmpty();
        assertThatIllegalArgumentException().isThrownBy(() -> ledger().list(query.withAfter("nonsense")));
    }

    @Test
    default void aPageMayEndAmongOperationsOfTheSameInstant() {
        Instant now = ledger().now();
        List<String> all = Stream.generate(() -> new Draft(now).save(ledger()).id)
                .limit(3)
                .sorted()
                .toList();

        String next = ledger().list(OperationQuery.all().withLimit(1)).next().orElseThrow();

        assertThat(listed(OperationQuery.all().withAfter(next))).isEqualTo(all.subList(1, 3));
    }

    @Test
    default void listsNewestFirstOnRequest() {
        List<String> all = Stream.of(OperationState.AWAITING_APPROVAL, RUNNING, OperationState.DEFERRED)
                .map(state -> draft().in(state).save(ledger()).id)
                .toList();
        OperationQuery query = OperationQuery.all().withNewestFirst(true).withLimit(2);

        Page<StoredOperation> first = ledger().list(query);

        assertThat(ids(first.items())).containsExactly(all.get(2), all.get(1));
        assertThat(listed(query.withAfter(first.next().orElseThrow()))).containsExactly(all.get(0));
    }

    @Test
    default void filtersAndSearches() {
        Caller acme = Caller.conversation("c-2").withTenant("acme");
        String longLabel = "x".repeat(300);
        Draft plain = save(SUCCEEDED, d -> d.key = new Intent.Key("a", longLabel + "1"));
        Draft open = save(UNKNOWN, d -> d.by(acme).tool = "book");
        Draft failed = save(FAILED, d -> d.by(acme).reported().owner = "travel");
        Draft booked = save(SUCCEEDED, d -> d.with(o -> o.tool = "book").key = new Intent.Key("b", longLabel + "2"));
        OperationQuery all = OperationQuery.all();

        assertThat(listed(all.withStates(UNKNOWN, FAILED))).containsExactly(open.id, failed.id);
        assertThat(listed(all.withTool("book"))).containsExactly(open.id, booked.id);
        assertThat(listed(all.withTenant("acme"))).containsExactly(open.id, failed.id);
        assertThat(listed(all.withOwner("travel"))).containsExactly(failed.id);
        assertThat(listed(all.withTenant("acme").withTool("refund").withOwner("travel")))
                .containsExactly(failed.id);
        assertThat(listed(all.withSearch(plain.id))).containsExactly(plain.id);
        assertThat(listed(all.withSearch(longLabel + "2"))).containsExactly(booked.id);
        assertThat(listed(all.withSearch("c-2"))).containsExactly(open.id, failed.id);
        assertThat(listed(all.withSearch("c-2").withStates(FAILED))).containsExactly(failed.id);
        assertThat(listed(all.withSearch(plain.id).withTenant("acme"))).isEmpty();
        assertThat(listed(all.withSearch("c-%"))).isEmpty();
    }

    @Test
    default void aSearchFindsOneConversationIdWhateverItsLengthAndItsCallers() {
        List<String> names = List.of("c", "c 1", "c!", "x".repeat(48), "x".repeat(49), "x".repeat(50), "é\u001a😀");
        Map<String, List<String>> expected = new HashMap<>();
        for (String name : names) {
            Caller caller = Caller.conversation(name);
            Draft open = save(RUNNING, d -> d.by(caller));
            Draft done = save(SUCCEEDED, d -> d.by(caller.withPrincipal("u-7")).reported());
            expected.put(name, List.of(open.id, done.id));
        }

        expected.forEach((name, ids) ->
                assertThat(listed(OperationQuery.all().withSearch(name))).isEqualTo(ids));
    }

    @Test
    default void aSuccessIsListedOnceBeforeAndAfterItsTaskEnds() {
        Draft done = draft().by(Caller.conversation("c-2").withTenant("acme"))
                .with(d -> d.key = new Intent.Key("key", "R1"))
                .succeedFor("task", ledger());
        OperationQuery all = OperationQuery.all();
        Runnable isFoundEveryWay = () -> {
            assertThat(List.of(
                            all,
                            all.withStates(SUCCEEDED),
                            all.withTenant("acme"),
                            all.withTool("refund"),
                            all.withOwner("payments"),
                            all.withSearch("c-2"),
                            all.withSearch("R1")))
                    .allSatisfy(query -> assertThat(listed(query)).containsExactly(done.id));
            assertThat(listed(all.withSearch("R1").withTenant("other"))).isEmpty();
            assertThat(ledger().activity("acme", done.createdAt, MONTH))
                    .containsExactly(new Activity(done.createdAt, Map.of(SUCCEEDED, 1L)));
        };

        isFoundEveryWay.run();
        ledger().markReported(List.of(done.seenAs(SUCCEEDED)));
        isFoundEveryWay.run();
    }

    @Test
    default void aLaterChangeIsOneThatIsOrMayBeApplied() {
        for (OperationState state : OperationState.values()) {
            Caller caller = Caller.conversation(state.name());
            save(SUCCEEDED, d -> d.by(caller).sequence = 1);
            Draft asked = save(SUCCEEDED, d -> d.by(caller).sequence = 2);
            assertThat(ledger().hasLaterChange(stored(asked))).isFalse();

            save(state, d -> d.by(caller).sequence = 3);

            assertThat(ledger().hasLaterChange(stored(asked)))
                    .as("after one that is %s", state)
                    .isEqualTo(state.effect() != Effect.NOT_APPLIED);
        }
    }

    @Test
    default void findsEveryRequestOfAConversationOldestFirst() {
        Draft leftToAPerson = save(OperationState.AWAITING_APPROVAL, d -> d.needsApproval = true);
        Draft other = save(OperationState.AWAITING_APPROVAL, d -> d.sequence = 2);
        save(UNKNOWN, d -> d.sequence = 3);
        save(OperationState.AWAITING_APPROVAL, d -> d.by(Caller.conversation("elsewhere")));

        assertThat(ids(ledger().awaitingApproval("scope"))).containsExactly(leftToAPerson.id, other.id);
    }

    @Test
    default void countsTheBacklogAndTheActivity() {
        Duration hour = Duration.ofHours(1);
        Consumer<Draft> acme = d -> d.caller = d.caller.withTenant("acme");
        Draft oldest = draft().in(UNKNOWN).save(ledger());
        Instant from = draft().in(SUCCEEDED).save(ledger()).createdAt;
        pass(hour.multipliedBy(2));
        Draft acmes = save(UNKNOWN, acme);
        save(SUCCEEDED, acme);
        draft().in(SUCCEEDED).save(ledger());

        assertThat(ledger().backlog(null))
                .isEqualTo(new Backlog(Map.of(UNKNOWN, 2L), Map.of(UNKNOWN, oldest.createdAt)));
        assertThat(ledger().backlog("acme"))
                .isEqualTo(new Backlog(Map.of(UNKNOWN, 1L), Map.of(UNKNOWN, acmes.createdAt)));
        assertThat(ledger().activity(null, from, hour))
                .containsExactly(
                        new Activity(from, Map.of(SUCCEEDED, 1L)),
                        new Activity(from.plus(hour), Map.of()),
                        new Activity(from.plus(hour).plus(hour), Map.of(UNKNOWN, 1L, SUCCEEDED, 2L)));
        assertThat(ledger().activity("acme", from, MONTH))
                .containsExactly(new Activity(from, Map.of(UNKNOWN, 1L, SUCCEEDED, 1L)));
        assertThat(ledger().activity(null, from.plus(MONTH), hour)).isEmpty();
        assertThatIllegalArgumentException().isThrownBy(() -> ledger().activity(null, Instant.EPOCH, MINUTE));
    }

    @Test
    default void onlyAnEqualOperationIsReadWithItsOutput() {
        Draft success = draft().in(OperationState.SUCCEEDED)
                .with(each -> each.payload = new Payload("{}", null, "large", null));
        assertThat(ledger().commit(
                                ledger().read(new Lookup(success.scope, "task", null, null, null))
                                        .guards(),
                                List.of(new Change(success.at(1), List.of()))))
                .isTrue();

        assertThat(ledger().read(new Lookup(success.scope, "task", "other", null, null))
                        .operations())
                .singleElement()
                .matches(found -> found.payload().output() == null);
        assertThat(ledger().read(new Lookup(success.scope, "task", success.fingerprint, null, null))
                        .operations())
                .singleElement()
                .matches(found -> "large".equals(found.payload().output()));
    }
}
