package dev.belay.internal.ledger.postgres;

import dev.belay.LedgerException;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.ledger.sql.Transaction;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** PostgreSQL's clock, sampled now and then and carried forward on {@link System#nanoTime()}. Thread-safe. */
final class ServerClock {
    private static final long SAMPLE_EVERY = TimeUnit.SECONDS.toNanos(10);

    private final PostgresConnections connections;
    private final AtomicBoolean sampling = new AtomicBoolean();
    private final Runnable resampling = this::resample;

    /** The server's time less {@code nanoTime}, in microseconds. */
    private volatile long lead;

    private volatile long sampledAt;

    ServerClock(PostgresConnections connections) {
        this.connections = connections;
        // The first sample pays for loading classes, so the second is the closer.
        sample();
        sample();
    }

    long micros() {
        long nanos = System.nanoTime();
        if (nanos - sampledAt > SAMPLE_EVERY
                && sampling.compareAndSet(false, true)
                && !connections.threads().tryExecute(resampling)) {
            sampledAt = nanos;
            sampling.set(false);
        }
        return nanos / 1000 + lead;
    }

    private void resample() {
        try {
            sample();
        } catch (LedgerException e) {
            // The last sample serves until the server is back.
            sampledAt = System.nanoTime();
        } finally {
            sampling.set(false);
        }
    }

    /** The server read its clock at some moment of the round trip. Ours moves only as far as it must to agree. */
    private void sample() {
        record Bounds(long least, long most) {}
        Bounds bounds = connections.use(loan -> {
            long sent = System.nanoTime() / 1000;
            long server = serverTime(loan.statements);
            return new Bounds(server - System.nanoTime() / 1000, server - sent);
        });
        lead = Math.max(bounds.least(), Math.min(lead, bounds.most()));
        sampledAt = System.nanoTime();
    }

    private static long serverTime(Transaction statements) throws SQLException {
        Sql query = Sql.of("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint");
        return statements.query(query, Row::number).get(0);
    }
}
