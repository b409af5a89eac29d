package dev.belay.compatibility.ledgers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.belay.Belay;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** How the fixtures were made, with the jars of release 0.1.0 on the class path. It never replaces a file. */
final class FixtureWriter {
    private static final String SCHEMA = "released";

    private FixtureWriter() {}

    /** Takes an empty directory. */
    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[0]);
        for (Fixture fixture : Fixture.values()) {
            Shop shop = new Shop();
            Belay.Builder builder = shop.belay(fixture.encrypted);
            if (fixture.postgres) {
                TestDatabase database = Postgres.shared().newDatabase();
                builder.ledger(database.dataSource(), shop.inSchema(SCHEMA));
                Files.write(fixture.listing(directory), makeCalls(shop, builder.build()), CREATE_NEW);
                Files.write(fixture.ledger(directory), dump(database), CREATE_NEW);
            } else {
                Path live = Files.createTempDirectory("belay").resolve("belay.db");
                Files.write(
                        fixture.listing(directory),
                        makeCalls(shop, builder.ledger(live).build()),
                        CREATE_NEW);
                copy(live, fixture.ledger(directory));
            }
        }
        // The running calls never return.
        System.exit(0);
    }

    private static List<String> makeCalls(Shop shop, Belay belay) {
        Map<Call, String> ids = new LinkedHashMap<>();
        for (Call call : Call.all()) {
            ids.put(call, make(call, shop, belay));
        }
        List<String> listing = new ArrayList<>();
        ids.forEach((call, id) -> listing.add(Fixture.describe(call, id, belay)));
        return listing;
    }

    private static String make(Call call, Shop shop, Belay belay) {
        CompletableFuture<String> entered = new CompletableFuture<>();
        shop.service = (request, key) -> {
            entered.complete(key);
            switch (call.ending()) {
                case DEFERRED -> throw new IOException(Shop.BUSY);
                case IN_DOUBT -> throw new IOException(Shop.LOST);
                case RUNNING -> new CountDownLatch(1).await();
                default -> {}
            }
            return "receipt";
        };
        if (call.ending() == Call.Ending.RUNNING) {
            new Thread(() -> call.send(belay)).start();
            return entered.join();
        }
        if (call.ending() == Call.Ending.UNREPORTED) {
            return call.send(call.open(belay)).operationId().orElseThrow();
        }
        String id = call.send(belay).operationId().orElseThrow();
        if (call.ending() == Call.Ending.DECLINED) {
            belay.operations().decline(id, "ops-1", "Too much");
        } else if (call.ending() == Call.Ending.TOMBSTONE) {
            shop.clock.advance(Shop.AGE);
            belay.operations().purge(Duration.ofDays(90));
        }
        return id;
    }

    private static void copy(Path ledger, Path target) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + ledger);
                PreparedStatement vacuum = connection.prepareStatement("VACUUM INTO ?")) {
            vacuum.setString(1, target.toString());
            vacuum.execute();
        }
    }

    /** Leaves out the comments, the session's settings and the schema's name, so that it loads into any schema. */
    private static List<String> dump(TestDatabase database) throws IOException, InterruptedException {
        String uri = database.url().substring("jdbc:".length());
        Process dump = new ProcessBuilder("pg_dump", "--inserts", "--no-owner", "--schema=" + SCHEMA, uri)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String sql = new String(dump.getInputStream().readAllBytes(), UTF_8);
        if (dump.waitFor() != 0) {
            throw new IOException("pg_dump failed");
        }
        return sql.replace(SCHEMA + ".", "")
                .lines()
                .filter(line -> !line.matches("|--.*|\\\\.*|SET .*|SELECT pg_catalog.*|CREATE SCHEMA .*"))
                .toList();
    }
}
