package dev.belay.benchmarks.speed;

import dev.belay.Belay;
import dev.belay.annotations.SideEffect;
import dev.belay.support.TestDatabase;
import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.txstep.JdbcStepFactory;
import dev.dbos.transact.workflow.Workflow;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;

/** One insert into the application's table. Each side has one PostgreSQL database and one pool for that and its own records. */
public final class TransactionalWrites {
    /** The insert. */
    static class Books {
        private final Payments payments;

        Books(Payments payments) {
            this.payments = payments;
        }

        @Tool("Pay an invoice")
        @SideEffect(transactional = true)
        String pay(@NotBlank String invoice, @Positive long cents, Connection connection) throws SQLException {
            try (PreparedStatement insert = connection.prepareStatement("INSERT INTO payments VALUES (?, ?)")) {
                insert.setString(1, invoice);
                insert.setLong(2, cents);
                insert.executeUpdate();
            }
            return payments.pay(invoice, cents);
        }
    }

    /** What DBOS makes a proxy of. */
    public interface Paying {
        String pay(String invoice, long cents) throws SQLException;
    }

    /** A DBOS workflow with one transactional step. */
    public static final class OneTransaction implements Paying {
        private final JdbcStepFactory steps;
        private final Books books;

        private OneTransaction(JdbcStepFactory steps, Books books) {
            this.steps = steps;
            this.books = books;
        }

        @Override
        @Workflow
        public String pay(String invoice, long cents) throws SQLException {
            return steps.txStep((Connection connection) -> books.pay(invoice, cents, connection), "pay");
        }
    }

    private TransactionalWrites() {}

    static Side throughBelay(Bench bench) {
        Payments payments = new Payments();
        DataSource pool = auditedPool(bench, payments);
        return BelayWrites.paying(
                bench, payments, Belay.builder().ledger(pool).transactions(pool).tools(new Books(payments)));
    }

    static Side throughDbos(Bench bench) {
        Payments payments = new Payments();
        DataSource pool = auditedPool(bench, payments);
        DBOS dbos = bench.own(new DBOS(DBOSConfig.defaults("payments").withDataSource(pool)));
        Paying workflow = dbos.registerProxy(
                Paying.class, new OneTransaction(new JdbcStepFactory(dbos, pool), new Books(payments)));
        dbos.launch();
        return () -> {
            String invoice = payments.nextInvoice();
            Side.expect(Payments.receiptFor(invoice), workflow.pay(invoice, Payments.CENTS));
        };
    }

    /** Its table must have a row for each payment when the case ends. */
    private static DataSource auditedPool(Bench bench, Payments payments) {
        TestDatabase database = bench.newDatabase();
        database.execute("CREATE TABLE payments (invoice text, cents bigint)");
        bench.atEnd(() -> payments.audit(
                Long.parseLong(database.column("SELECT count(*) FROM payments").get(0))));
        return bench.pool(database);
    }
}
