package dev.belay.benchmarks.speed;

import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.sqlite.SQLiteConfig;

/** The least that a durable record can be: one synced commit before the effect and one after, on one shared writer. */
final class SqliteWrites {
    private final Payments payments;
    private final PreparedStatement begin;
    private final PreparedStatement finish;

    SqliteWrites(Bench bench, Payments payments) throws IOException, SQLException {
        this.payments = payments;
        Path file = bench.newFile();
        bench.atEnd(() -> payments.audit(count(file, "SELECT count(receipt) FROM payments")));
        Connection connection = bench.own(connect(file));
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE payments (invoice TEXT PRIMARY KEY, arguments TEXT, receipt TEXT)");
        }
        begin = connection.prepareStatement("INSERT INTO payments (arguments, invoice) VALUES (?, ?)");
        finish = connection.prepareStatement("UPDATE payments SET receipt = ? WHERE invoice = ?");
    }

    static Side open(Bench bench) throws IOException, SQLException {
        Payments payments = new Payments();
        SqliteWrites writes = new SqliteWrites(bench, payments);
        return () -> writes.pay(payments.nextInvoice(), Payments.CENTS);
    }

    /** Plain LangChain4j calls this as a tool. The processor, which sees the whole module, requires its effect. */
    @Tool("Pay an invoice")
    @SideEffect
    String pay(String invoice, long cents) throws SQLException {
        commit(begin, Payments.argumentsFor(invoice), invoice);
        String receipt = payments.pay(invoice, cents);
        commit(finish, receipt, invoice);
        return receipt;
    }

    private static synchronized void commit(PreparedStatement statement, String value, String invoice)
            throws SQLException {
        statement.setString(1, value);
        statement.setString(2, invoice);
        Side.expect(1, statement.executeUpdate());
    }

    static long count(Path file, String query) throws SQLException {
        try (Connection connection = connect(file);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            return rows.next() ? rows.getLong(1) : 0;
        }
    }

    private static Connection connect(Path file) throws SQLException {
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.enableFullSync(true);
        config.setGetGeneratedKeys(false);
        return config.createConnection("jdbc:sqlite:" + file);
    }
}
