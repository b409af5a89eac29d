package dev.belay.benchmarks.gauntlet;

import dev.belay.benchmarks.gauntlet.Airline.Request;
import dev.belay.spi.TransactionSource;
import dev.belay.testkit.VirtualClock;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The airline as the application's own database. Belay's table is in a real SQLite file. A write reaches the airline as its
 * transaction's commit, and meets the fault there; the real transaction commits if and when the airline's books do.
 */
final class OwnDatabase implements TransactionSource {
    private final Airline airline;
    private final VirtualClock clock;
    private final String url;

    /** The transaction that is open, or whose commit is still on its way. */
    private @Nullable Open open;

    OwnDatabase(Airline airline, VirtualClock clock, Path file) {
        this.airline = airline;
        this.clock = clock;
        url = "jdbc:sqlite:" + file + "?synchronous=OFF";
    }

    /** Makes a request part of the open transaction. One that the airline refuses is answered at once. */
    String change(Request request, String reference) throws IOException {
        Optional<Account> account = airline.accountOf(request);
        if (account.isEmpty()) {
            return airline.send(request, reference);
        }
        Objects.requireNonNull(open).write = new Write(request, reference, account.get());
        return account.get().result;
    }

    @Override
    public OpenTransaction begin(Duration timeout) throws IOException, SQLException {
        Duration end = clock.elapsed().plus(timeout);
        airline.connect();
        // As a wait for the lock of a commit that is on its way, but in virtual time.
        while (open != null && !open.endIfLanded()) {
            if (clock.elapsed().compareTo(end) >= 0) {
                throw new SQLTimeoutException("The wait for a lock timed out");
            }
            clock.advance(Duration.ofSeconds(1));
        }
        open = new Open(DriverManager.getConnection(url));
        return open;
    }

    private record Write(Request request, String reference, Account account) {}

    private final class Open implements OpenTransaction {
        private final Connection connection;
        private @Nullable Write write;
        private boolean sent;

        Open(Connection connection) throws SQLException {
            this.connection = connection;
            connection.setAutoCommit(false);
        }

        @Override
        public Connection connection() {
            return connection;
        }

        @Override
        public void commit() throws IOException {
            sent = true;
            if (write != null) {
                airline.send(write.request(), write.reference());
            }
        }

        @Override
        public void close() throws SQLException {
            endIfLanded();
        }

        boolean endIfLanded() throws SQLException {
            if (write != null && write.account().hasOneOnTheWay()) {
                return false;
            }
            try (connection) {
                if (sent && (write == null || write.account().has(write.reference()))) {
                    connection.commit();
                }
            }
            open = null;
            return true;
        }
    }
}
