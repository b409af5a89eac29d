package dev.belay.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Task;
import dev.belay.internal.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An operator finds what a user quotes, and what a user has asked for. */
class ReferenceSearchTest {
    private final Workers workers = new Workers();

    @AfterEach
    void close() {
        workers.close();
    }

    @ParameterizedTest
    @EnumSource
    void aReferenceIsFoundAsPeopleTypeIt(Workers.Database database) {
        Belay belay = workers.on(database).start(builder -> builder.tools(new Till()));
        List<String> ids = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            ids.add(Till.turn(belay, "order-" + i).operationId().orElseThrow());
            // Several share a minute, and the first half of a reference comes round in between.
            workers.pass(Duration.ofDays(i % 5 == 0 ? 500 : 0));
        }

        for (String id : ids) {
            String reference = Reference.of(id);
            List<String> typed = List.of(
                    reference,
                    reference.toLowerCase(Locale.ROOT).replace("-", ""),
                    reference.replace('0', 'O').replace('1', 'I'),
                    reference.replace('0', 'o').replace('1', 'l').replace('-', '\u2011'),
                    "\u00a0" + String.join(" ", reference.split("", -1)) + "\u200b.");
            for (String text : typed) {
                assertThat(found(belay, OperationQuery.all().withSearch(text)))
                        .as(text)
                        .containsExactly(id);
            }
            OperationQuery query = OperationQuery.all().withSearch(reference);
            assertThat(found(belay, query.withStates(OperationState.FAILED))).isEmpty();
            assertThat(found(belay, query.withTenant("another"))).isEmpty();
            assertThat(found(belay, query.withSearch(reference.substring(1)))).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aConversationsIdThatLooksLikeAReferenceIsStillFound(Workers.Database database) {
        Belay belay = workers.on(database).start(builder -> builder.tools(new Till()));
        String id = Till.turn(belay, "chat-1234").operationId().orElseThrow();

        assertThat(found(belay, OperationQuery.all().withSearch("chat-1234"))).containsExactly(id);
    }

    @ParameterizedTest
    @EnumSource
    void aPrincipalsOperationsAreFoundAcrossConversations(Workers.Database database) {
        Belay belay = workers.on(database).start(builder -> builder.tools(new Till()));
        Caller alice = Caller.conversation("first").withPrincipal("alice");
        String reported = pay(belay.task(alice), true);
        String unreported = pay(belay.task(alice.withTenant("acme")), false);
        pay(belay.task(alice.withPrincipal("bob")), true);

        OperationQuery hers = OperationQuery.all().withPrincipal("alice");
        assertThat(found(belay, hers.withLimit(5))).containsExactlyInAnyOrder(reported, unreported);
        assertThat(found(belay, hers.withTenant("acme"))).containsExactly(unreported);
        assertThat(found(belay, hers.withSearch("first"))).containsExactlyInAnyOrder(reported, unreported);
    }

    private static String pay(Task task, boolean endsNormally) {
        String id = task.call("pay", Till.id("1")).operationId().orElseThrow();
        if (!endsNormally) {
            task.cancel();
        }
        task.close();
        return id;
    }

    private static List<String> found(Belay belay, OperationQuery query) {
        return belay.operations().list(query).items().stream()
                .map(Operation::id)
                .toList();
    }
}
