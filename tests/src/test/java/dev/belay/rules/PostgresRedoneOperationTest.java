package dev.belay.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Caller;
import dev.belay.Outcome;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The search of a user's other conversations, with no tenant and with fingerprints that are keyed. */
class PostgresRedoneOperationTest extends ShopTest {
    @Test
    void anEqualCallOfTheSameUserInAnotherConversationCounts() {
        OnPostgres.withACipher(kit);
        shop.next(Shop.throttlingFor(60));
        Outcome first = turn(Caller.conversation("c-1").withPrincipal("u-7"), "pay", id("rent"));
        kit.clock().advance(Duration.ofMinutes(2));
        Outcome redo = turn(Caller.conversation("c-2").withPrincipal("u-7"), "pay", id("rent"));

        assertThat(operations().retry(idOf(first), "ops").blockedBy()).contains(idOf(redo));
        assertThat(shop.books).containsExactly("pay rent");
    }
}
