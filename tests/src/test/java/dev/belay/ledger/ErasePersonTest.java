package dev.belay.ledger;

import static dev.belay.ledger.Refunds.call;
import static dev.belay.ledger.Refunds.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Erasure;
import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.ToolFailure;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever is Alice's has her name in it, so one search shows whether any of it is left. */
class ErasePersonTest {
    private static final String HERS = "alice.w";
    private static final Duration DAY = Duration.ofDays(1);

    private final Refunds service = new Refunds();
    private final Workers workers = new Workers();
    private Belay belay;

    private void start(Workers.Database database) {
        belay = workers.on(database).start(builder -> builder.tools(service));
    }

    @AfterEach
    void close() {
        workers.close();
    }

    private static Caller alice(String conversation) {
        return Caller.conversation(HERS + "-" + conversation).withTenant("acme").withPrincipal(HERS + "@example.com");
    }

    private static Caller bob(String conversation) {
        return Caller.conversation("bob-" + conversation).withTenant("acme").withPrincipal("bob");
    }

    private static String order(Object number) {
        return json(HERS + "-order-" + number, "10");
    }

    private Erasure erase() {
        Caller alice = alice("any");
        Erasure erasure = belay.operations().erase(alice, "olga");
        return erasure;
    }

    private Outcome unreported(Caller caller, String arguments) {
        try (Task task = belay.task(caller)) {
            Outcome outcome = task.call("refund", arguments);
            task.cancel();
            return outcome;
        }
    }

    private String failing(Caller caller, RuntimeException failure) {
        service.beforePaying = () -> {
            throw failure;
        };
        Outcome outcome = call(belay, caller, "refund", order("failing"));
        service.beforePaying = () -> {};
        return outcome.operationId().orElseThrow();
    }

    @ParameterizedTest
    @EnumSource
    void nothingOfTheirsIsReadableAndEveryoneElsesStays(Workers.Database database) {
        start(database);
        call(belay, alice("old"), "settle", order("old"));
        workers.pass(DAY.multipliedBy(2));
        assertThat(belay.operations().purge(DAY)).isEqualTo(1);
        // Enough for several batches, and uneven enough for SQLite to rearrange its pages.
        int many = 210;
        Random random = new Random(1);
        for (int i = 0; i < many; i++) {
            call(belay, alice("chat-" + i), "settle", order(random.nextInt() + "x".repeat(random.nextInt(150))));
            call(belay, bob("chat-" + i), "refund", json("B" + i, "1"));
        }
        unreported(alice("cut off"), order("unreported"));
        failing(alice("rejected"), ToolFailure.rejected(HERS + " has no such order"));
        String declined = call(belay, alice("declined"), "goodwill", order("declined"))
                .operationId()
                .orElseThrow();
        belay.operations().decline(declined, HERS + "@example.com", HERS + " has changed her mind");
        Caller german = alice("confirmed").withLocale(Locale.GERMAN);
        String asked = call(belay, german, "confirmed", order("confirmed"))
                .operationId()
                .orElseThrow();
        assertThat(belay.confirmations(german).accept(asked).isDone()).isTrue();
        workers.analyze();
        assertThat(workers.everythingReadable()).contains(HERS);

        assertThat(erase()).isEqualTo(new Erasure(many + 5, List.of()));

        assertThat(workers.everythingReadable().indexOf(HERS)).isEqualTo(-1);
        OperationQuery all = OperationQuery.all().withLimit(1000);
        assertThat(found(all.withPrincipal(HERS + "@example.com"))).isEmpty();
        assertThat(found(all.withSearch(alice("chat-1").conversationId()))).isEmpty();
        assertThat(found(all.withPrincipal("bob")))
                .hasSize(many)
                .allMatch(operation -> operation.arguments().isPresent());
        assertThat(belay.operations().history(declined))
                .hasSize(belay.operations().get(declined).orElseThrow().revision())
                .last()
                .extracting(HistoryEntry::kind, HistoryEntry::actor)
                .containsExactly(HistoryEntry.Kind.ERASED, Optional.of("olga"));
        belay.operations().retry(declined, "olga");
        assertThat(belay.operations().list(OperationState.AWAITING_APPROVAL)).isEmpty();
        assertThat(erase().erased()).isZero();
    }

    private List<Operation> found(OperationQuery query) {
        return belay.operations().list(query).items();
    }

    @ParameterizedTest
    @EnumSource
    void aPaidInvoiceIsNotPaidAgainByAnyone(Workers.Database database) {
        start(database);
        call(belay, alice("first"), "settle", order(1));
        erase();

        for (Duration later : List.of(Duration.ZERO, DAY.multipliedBy(100))) {
            workers.pass(later);
            belay.operations().purge();
            assertThat(call(belay, alice("second"), "settle", order(1)).status())
                    .isEqualTo(Outcome.Status.ALREADY_DONE);
            assertThat(call(belay, bob("first"), "settle", order(1)).status()).isEqualTo(Outcome.Status.BLOCKED);
        }
        assertThat(service.paid).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void itFreesNoLiveGuard(Workers.Database database) {
        start(database);
        call(belay, alice("reported"), "refund", order(1));
        unreported(alice("cut off"), order(2));
        Caller unnamed = Caller.unnamed().withTenant("acme").withPrincipal(HERS + "@example.com");
        unreported(unnamed, order(3));
        String declined = call(belay, alice("declined"), "goodwill", order(4))
                .operationId()
                .orElseThrow();
        belay.operations().decline(declined, "olga");

        erase();
        belay.operations().recover();

        assertThat(call(belay, alice("reported"), "refund", order(1)).status()).isEqualTo(Outcome.Status.ALREADY_DONE);
        assertThat(unreported(alice("cut off"), order("2, reworded")).status()).isEqualTo(Outcome.Status.BLOCKED);
        assertThat(call(belay, alice("cut off"), "refund", order(2)).status()).isEqualTo(Outcome.Status.ALREADY_DONE);
        Caller retrying = Caller.unnamed().withTenant("acme").withPrincipal(HERS + "@example.com");
        assertThat(call(belay, retrying, "refund", order(3)).status()).isEqualTo(Outcome.Status.ALREADY_DONE);
        assertThat(call(belay, alice("declined"), "goodwill", order(4)).operationId())
                .contains(declined);
        assertThat(service.paid).hasSize(3);
        assertThat(workers.everythingReadable().indexOf(HERS)).isEqualTo(-1);
    }

    @ParameterizedTest
    @EnumSource
    void theHashOfTheirArgumentsGoesOnceItGuardsNothing(Workers.Database database) {
        start(database);
        String id = call(belay, alice("chat"), "refund", order(1)).operationId().orElseThrow();
        erase();

        workers.pass(DAY);
        belay.operations().recover();

        assertThat(workers.column("SELECT fingerprint FROM %sbelay_operations")).containsExactly(id);
        assertThat(call(belay, alice("chat"), "refund", order(1)).status()).isEqualTo(Outcome.Status.SUCCEEDED);
    }

    @ParameterizedTest
    @EnumSource
    void anOpenOperationIsReportedAndErasedOnceItHasSettled(Workers.Database database) {
        start(database);
        String doubt = failing(alice("chat"), new IllegalStateException());

        Erasure first = erase();
        assertThat(first.erased()).isZero();
        assertThat(first.open())
                .singleElement()
                .matches(open -> open.id().equals(doubt) && open.arguments().isPresent());

        belay.operations().resolve(doubt, Effect.APPLIED, "olga", HERS + " showed her statement");
        assertThat(erase()).isEqualTo(new Erasure(1, List.of()));
        assertThat(workers.everythingReadable().indexOf(HERS)).isEqualTo(-1);
    }

    @ParameterizedTest
    @EnumSource
    void itNeedsAPrincipalAndKeepsToTheTenant(Workers.Database database) {
        start(database);
        call(belay, alice("chat").withTenant("other"), "refund", order(1));
        call(belay, Caller.conversation("chat").withPrincipal(HERS + "@example.com"), "refund", order(1));

        assertThat(erase().erased()).isZero();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> belay.operations().erase(Caller.conversation("chat"), "olga"))
                .withMessageContaining("withPrincipal");
    }
}
