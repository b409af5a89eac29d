package dev.belay.simulation;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;

/**
 * Credits in the application's own database, on H2, with no operator. The database can be away, and at a commit the connection
 * or the worker can die. The bank's books are a copy of the rows that have been committed.
 */
final class CreditStory implements Story, Agent.Errands {
    private final World world;
    private final Agent agent;
    private final EmbeddedDatabase database = new EmbeddedDatabaseBuilder()
            .setType(EmbeddedDatabaseType.H2)
            .generateUniqueName(true)
            .build();
    private final JdbcTemplate sql = new JdbcTemplate(database);

    CreditStory(World world) {
        this.world = world;
        agent = new Agent(world, this);
        sql.execute("create table credits (operation varchar, action int, copied boolean default false)");
    }

    static Bank.Request request(String operationId, int action) {
        return new Bank.Request(operationId, "credit", action, 1, null);
    }

    @Override
    public List<Caller> callers() {
        return List.of(world.caller);
    }

    @Override
    public void configure(Belay.Builder builder, Worker worker) {
        builder.transactions(databaseOf(worker)).tools(new SimulatedAccounts(world, worker));
    }

    private DataSource databaseOf(Worker worker) {
        return new DelegatingDataSource(database) {
            @Override
            public Connection getConnection() throws SQLException {
                maybeFail(worker, "before it connects");
                Connection real = super.getConnection();
                return (Connection) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                            if (method.getName().equals("commit")) {
                                commit(real, worker);
                                return null;
                            }
                            try {
                                return method.invoke(real, arguments);
                            } catch (InvocationTargetException e) {
                                throw e.getCause();
                            }
                        });
            }
        };
    }

    private void commit(Connection connection, Worker worker) throws SQLException {
        maybeFail(worker, "before a commit");
        connection.commit();
        List<Bank.Request> credits = sql.query(
                "select operation, action from final table (update credits set copied = true where not copied)",
                (row, number) -> request(row.getString(1), row.getInt(2)));
        credits.forEach(world.bank::book);
        if (!credits.isEmpty() && world.planted == PlantedFault.COMMIT_LEAVES_NO_ROW) {
            sql.update("delete from belay_transactions where applied = 1");
        } else if (!credits.isEmpty() && world.planted == PlantedFault.COMMIT_LEAVES_AN_OPEN_ROW) {
            sql.update("update belay_transactions set ended = 0, applied = 0 where applied = 1");
        }
        maybeFail(worker, "after a commit");
    }

    private void maybeFail(Worker worker, String when) throws SQLException {
        worker.requireAlive();
        boolean started = worker.belay != null;
        if (started && world.misbehaves(8)) {
            if (world.random.nextInt(4) == 0) {
                world.trace("  the worker dies " + when);
                throw worker.crash();
            }
            world.trace("  the database is cut off " + when);
            throw new SQLException("Connection reset", "08006");
        }
    }

    @Override
    public List<Integer> actionsOfNextTurn() {
        return world.oneOf(List.of(List.of(0), List.of(0, 1), List.of(0, 1, 2)));
    }

    @Override
    public List<String> toolsFor(int action) {
        return List.of("credit");
    }

    @Override
    public String unrelatedTool() {
        return "credit";
    }

    @Override
    public String arguments(int action, int wording) {
        return "{\"account\":\"C-" + (action + 1) + "\",\"action\":" + action + ",\"wording\":" + wording + "}";
    }

    @Override
    public void takeTurn(Worker worker, boolean besideAnother) {
        agent.takeTurn(worker, besideAnother);
    }

    /** Nobody is on call. */
    @Override
    public void operate(Worker worker) {}

    @Override
    public void checkTheEnd(Worker worker) {
        world.checkNothingIsPaidTwice();
        for (Operation operation : world.operations()) {
            if (operation.effect() == Effect.UNKNOWN
                    || world.owners.contains(operation.id() + OperationState.NEEDS_REVIEW)) {
                world.violation(operation + " was left to a person, although the database knows");
            }
        }
    }

    @Override
    public void close() {
        database.shutdown();
    }
}
