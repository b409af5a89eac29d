package dev.belay.benchmarks.speed;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/** A durable side effect with Belay's defaults: each call opens a task in a new conversation, and closes it. */
final class BelayWrites {
    private static final String FINISHED =
            "SELECT count(*) FROM %sbelay_operations WHERE state = 'SUCCEEDED' AND reported_at IS NOT NULL";

    /** What differs among the copies of an operation. Conversations are random, and ids as ordered as real ones. */
    private static final Map<String, String> OF_COPY = Map.of(
            "id", "'00' || lpad(to_hex(n), 34, '0')",
            "scope_since", "scope_since - 2000000 + n",
            "scope", "md5(int8send(n))::uuid || ' ' || left(md5(int8send(-n)), 22)",
            "fingerprint", "encode(sha256(int8send(-n)), 'hex')",
            "created_at", "created_at - 2000000 + n");

    private BelayWrites() {}

    static Side onSqlite(Bench bench) throws IOException {
        Payments payments = new Payments();
        return paying(
                bench,
                payments,
                Belay.builder().ledger(auditedFile(bench, payments)).tools(payments));
    }

    /** A file for a SQLite ledger, which must hold a finished record of each payment when the case ends. */
    static Path auditedFile(Bench bench, Payments payments) throws IOException {
        Path file = bench.newFile();
        bench.atEnd(() -> payments.audit(SqliteWrites.count(file, FINISHED.formatted(""))));
        return file;
    }

    /** Starts with this many settled operations in the ledger, each from a conversation of its own. */
    static Side onPostgres(Bench bench, int stored) throws Exception {
        TestDatabase database = bench.newDatabase();
        Payments payments = new Payments();
        bench.atEnd(() -> payments.audit(
                Long.parseLong(database.column(FINISHED.formatted("belay.")).get(0)) - stored));
        Side side = paying(
                bench, payments, Belay.builder().ledger(bench.pool(database)).tools(payments));
        if (stored > 0) {
            side.call();
            copyTheOperation(database, stored);
        }
        return side;
    }

    static Side paying(Bench bench, Payments payments, Belay.Builder builder) {
        Belay belay = bench.own(builder.build());
        return () -> {
            String invoice = payments.nextInvoice();
            try (Task task = belay.task(Caller.conversation(randomId()))) {
                Outcome outcome = task.call("pay", Payments.argumentsFor(invoice));
                Side.expect(
                        '"' + Payments.receiptFor(invoice) + '"',
                        outcome.output().orElseGet(outcome::toString));
            }
        };
    }

    /** As real applications have them. The JDK's own random UUIDs would make all threads share a lock. */
    private static String randomId() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }

    private static void copyTheOperation(TestDatabase database, int copies) {
        String values = database
                .column("SELECT column_name FROM information_schema.columns"
                        + " WHERE table_name = 'belay_operations' ORDER BY ordinal_position")
                .stream()
                .map(column -> OF_COPY.getOrDefault(column, column))
                .collect(Collectors.joining(", "));
        String numbers = ", generate_series(1::int8, " + copies + ") AS n";
        database.execute(
                "INSERT INTO belay.belay_operations SELECT " + values + " FROM belay.belay_operations" + numbers);
        database.execute("INSERT INTO belay.belay_guards SELECT " + OF_COPY.get("scope")
                + ", version, since - 2000000 + n FROM belay.belay_guards" + numbers);
        // A ledger that grew over weeks has no such work outstanding.
        database.execute("VACUUM ANALYZE");
        database.execute("CHECKPOINT");
    }
}
