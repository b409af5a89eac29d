package dev.belay.ledger;

import static dev.belay.ledger.Refunds.call;
import static dev.belay.ledger.Refunds.json;
import static dev.belay.ledger.Refunds.user;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Cap;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A check reads only a few charges one by one. It also prints the manual's figures; {@code -Doperations} sets the size. */
class CapCostTest {
    private static final int OPERATIONS = Integer.getInteger("operations", 40);
    private static final int CALLS = Math.min(OPERATIONS, 1000);

    @ParameterizedTest
    @CsvSource({"SQLITE, true", "SQLITE, false", "POSTGRES, true", "POSTGRES, false"})
    void fewChargesAreOpenHoweverManyCount(Workers.Database database, boolean oneAllowance) {
        try (Workers workers = new Workers().on(database)) {
            Belay plain = workers.start(builder -> builder.tools(new Refunds()));
            refund(plain, "alice");
            copy(workers, oneAllowance ? "principal" : "'user-' || n");
            Cap cap = Cap.sumOf("amount", BigDecimal.valueOf(1_000_000), Duration.ofDays(1))
                    .perPrincipal();
            long start = System.nanoTime();
            Belay capped = workers.start(builder -> builder.tools(new Refunds()).cap("refund", cap));
            long startUp = (System.nanoTime() - start) / 1_000_000;

            // The calls alternate, so that a busy machine slows both kinds alike.
            long[] withCap = new long[CALLS];
            long[] without = new long[CALLS];
            for (int i = 0; i < CALLS; i++) {
                withCap[i] = refund(capped, "alice");
                without[i] = refund(plain, "bob");
            }

            int left = 1_000_000 - CALLS - (oneAllowance ? OPERATIONS : 1);
            assertThat(call(capped, user("alice"), "refund", json("A1", "1000000"))
                            .message()
                            .orElseThrow())
                    .endsWith(" " + left + ".");
            assertThat(workers.column("SELECT count(*) FROM %sbelay_charges WHERE ends_at = 0 GROUP BY allowance"))
                    .allMatch(open -> Integer.parseInt(open) <= 16);
            start = System.nanoTime();
            plain.operations().erase(user("bob"), "olga");
            System.out.printf(
                    "%s, %d operations, one allowance: %b. A call: %d us with the cap, %d us without."
                            + " First start: %d ms. Erasing %d: %d ms.%n",
                    database,
                    OPERATIONS,
                    oneAllowance,
                    median(withCap),
                    median(without),
                    startUp,
                    CALLS,
                    (System.nanoTime() - start) / 1_000_000);
        }
    }

    /** Fills the ledger with copies of its one operation, which is far quicker than making the calls. */
    private static void copy(Workers workers, String principal) {
        workers.execute("""
                WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < %d),
                    original AS MATERIALIZED (SELECT * FROM %%sbelay_operations)
                INSERT INTO %%sbelay_operations
                SELECT '00000000-0000-7000-8000-' || (100000000000 + n), 'chat:' || n, n, sequence, created_at, tool,
                    dependency, owner, tenant, %s, fingerprint, key_hash, key_label, twin_key, link, intent, listed_as,
                    due_at, category, seen_by, forget, reported_at, reported_sequence, lease_end, lease_clock, version,
                    state, state_since, progress, commits, history, arguments, output
                FROM numbers CROSS JOIN original""".formatted(OPERATIONS, principal));
    }

    private static long median(long[] times) {
        return LongStream.of(times).sorted().toArray()[times.length / 2];
    }

    /** Returns the microseconds that it took. */
    private static long refund(Belay belay, String principal) {
        long start = System.nanoTime();
        assertThat(call(belay, user(principal), "refund", json("A1", "1")).isDone())
                .isTrue();
        return (System.nanoTime() - start) / 1000;
    }
}
