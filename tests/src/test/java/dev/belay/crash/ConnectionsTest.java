package dev.belay.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.Belay;
import dev.belay.LedgerOptions;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Timing;
import dev.belay.support.Postgres;
import dev.belay.support.Slow;
import dev.belay.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a worker does when connections are scarce, or not to be had. */
class ConnectionsTest {
    private final TestDatabase database = Postgres.shared().newDatabase();
    private final List<CompletableFuture<Outcome>> calls = new ArrayList<>();

    @AutoClose
    private final Bank bank = new Bank();

    @Test
    void noConnectionIsHeldWhileAToolRuns() throws SQLException {
        try (HikariDataSource pool = database.pool(1);
                Belay belay = Belay.builder().ledger(pool).tools(bank.tools()).build()) {
            bank.chargeWithoutReplying(() -> Bill.range(0, 4).forEach(bill -> startPaying(bill, belay)));

            try (Connection theOnlyOne = pool.getConnection()) {
                assertThat(theOnlyOne.isValid(0)).isTrue();
                assertThat(calls).noneMatch(CompletableFuture::isDone);
            }

            bank.releaseReplies();
            assertThat(calls).extracting(call -> call.join().status()).containsOnly(Outcome.Status.SUCCEEDED);
        }
    }

    @Test
    @Slow
    void recoveryOutlivesAnOutageInTheMiddleOfItsFirstPass() throws InterruptedException {
        abandonThreePayments();
        AtomicBoolean down = new AtomicBoolean();
        AtomicInteger refusals = new AtomicInteger();
        HikariDataSource pool = new HikariDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                if (down.get()) {
                    refusals.incrementAndGet();
                    throw new SQLException("Connection refused", "08001");
                }
                return super.getConnection();
            }
        };
        pool.setJdbcUrl(database.url());
        LedgerOptions aMinuteLater = LedgerOptions.defaults().withClockOffset(() -> Duration.ofMinutes(1));
        bank.withoutKeys.lookups().hang();

        try (pool;
                Belay belay = Node.impatient()
                        .ledger(pool, aMinuteLater)
                        .tools(bank.tools())
                        .build()) {
            Bank.eventually().until(() -> bank.withoutKeys.lookups().requests() > 0);
            down.set(true);
            Bank.eventually().during(Duration.ofSeconds(2)).until(() -> {
                bank.releaseReplies();
                return refusals.get() > 0;
            });
            down.set(false);

            Bank.eventually()
                    .until(() ->
                            belay.operations().list(OperationState.SUCCEEDED).size() == 3);
            assertThat(bank.withoutKeys.paying().requests()).isEqualTo(3);
        }
    }

    /** Leaves them charged and running, as a worker does that loses the database for good. */
    private void abandonThreePayments() throws InterruptedException {
        HikariDataSource pool = database.pool(2);
        try (Belay doomed = Belay.builder()
                        .ledger(pool)
                        .timing(Timing.DRAIN, Duration.ofMillis(1))
                        .tools(bank.tools())
                        .build();
                pool) {
            bank.withoutKeys.paying().hang().hang().hang();
            Bill.range(0, 12).stream()
                    .filter(bill -> bill.tool().equals("lookedUp"))
                    .forEach(bill -> startPaying(bill, doomed));
            bank.withoutKeys.awaitPayments(3);
        }
        assertThat(database.column("SELECT state FROM belay.belay_operations"))
                .containsExactly("RUNNING", "RUNNING", "RUNNING");
    }

    private void startPaying(Bill bill, Belay belay) {
        calls.add(CompletableFuture.supplyAsync(() -> bill.pay(belay), job -> new Thread(job).start()));
    }
}
