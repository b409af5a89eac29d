package dev.belay.failure;

import static dev.belay.Failure.notApplied;
import static dev.belay.Failure.unknown;
import static dev.belay.failure.Readings.read;
import static dev.belay.failure.Readings.readThrown;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.Task;
import dev.belay.annotations.SideEffect;
import dev.belay.support.Postgres;
import dev.langchain4j.agent.tool.Tool;
import java.io.StringReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.h2.tools.RunScript;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ScriptUtils;
import org.springframework.jdbc.support.SQLErrorCodeSQLExceptionTranslator;

/** With auto-commit on, a statement can be refused after others of the same call have been committed. */
class JdbcBatchTest {
    private static final String INSERT = "insert into orders values (?)";
    private static final String REFUSED = "insert into orders values (0)";
    private static final List<Integer> IDS = List.of(1, 2, 0);
    private static final String[] STATEMENTS = {
        "insert into orders values (1)", "insert into orders values (2)", REFUSED
    };
    private static final String SCRIPT = String.join(";\n", STATEMENTS);

    /** Each way ends with the order 0, which is already there. */
    enum Several {
        PREPARED_BATCH(connection -> prepared(connection, IDS).executeBatch()),
        PREPARED_LARGE_BATCH(connection -> prepared(connection, IDS).executeLargeBatch()),
        BATCH(connection -> plain(connection).executeBatch()),
        LARGE_BATCH(connection -> plain(connection).executeLargeBatch()),
        SCRIPT_AS_UPDATE(connection -> connection.createStatement().executeUpdate(SCRIPT)),
        SCRIPT_AS_LARGE_UPDATE(connection -> connection.createStatement().executeLargeUpdate(SCRIPT)),
        H2_SCRIPT(connection -> RunScript.execute(connection, new StringReader(SCRIPT))),
        SPRING_BATCH(connection -> spring(connection).batchUpdate(STATEMENTS)),
        SPRING_PREPARED_BATCH(connection -> spring(connection)
                .batchUpdate(INSERT, IDS.stream().map(id -> new Object[] {id}).toList())),
        SPRING_CHUNKS(connection -> inChunks(spring(connection))),
        SPRING_CHUNKS_BY_ERROR_CODE(connection -> {
            JdbcTemplate spring = spring(connection);
            spring.setExceptionTranslator(new SQLErrorCodeSQLExceptionTranslator(spring.getDataSource()));
            inChunks(spring);
        }),
        SPRING_SCRIPT_AS_UPDATE(connection -> spring(connection).update(SCRIPT)),
        SPRING_SCRIPT(
                connection -> ScriptUtils.executeSqlScript(connection, new ByteArrayResource(SCRIPT.getBytes(UTF_8)))),
        RETHROWN_WITH_A_CAUSE(connection -> {
            SQLException error = failedBatch(connection);
            throw new SQLException("Could not save", "23505", error);
        }),
        RETHROWN_WITH_A_NEXT_EXCEPTION(connection -> {
            SQLException error = new SQLException("Could not save", "23505");
            error.setNextException(failedBatch(connection));
            throw error;
        });

        @SuppressWarnings("ImmutableEnumChecker") // The lambdas hold no state.
        final Work work;

        Several(Work work) {
            this.work = work;
        }
    }

    interface Work {
        void on(Connection connection) throws SQLException;
    }

    static class Orders {
        private final Connection connection;

        Orders(Connection connection) {
            this.connection = connection;
        }

        @Tool
        @SideEffect(singleChange = true)
        void save(List<Integer> ids) throws SQLException {
            prepared(connection, ids).executeBatch();
        }
    }

    static Stream<String> databases() {
        return Stream.of("sqlite", "h2", "postgresql");
    }

    static Stream<Arguments> ways() {
        return databases().flatMap(database -> Stream.of(Several.values()).map(way -> Arguments.of(database, way)));
    }

    @ParameterizedTest
    @MethodSource("ways")
    void whatLeftRowsBehindIsUnknown(String database, Several way) throws SQLException {
        try (Connection connection = open(database)) {
            Throwable error = catchThrowable(() -> way.work.on(connection));

            // PostgreSQL runs all that it is sent at once in one transaction.
            boolean atomic = database.equals("postgresql") && !way.name().matches(".*CHUNKS.*|H2_SCRIPT|SPRING_SCRIPT");
            assertThat(added(connection)).isEqualTo(atomic ? 0 : 2);
            assertThat(read(error).effect()).isEqualTo(atomic ? Effect.NOT_APPLIED : Effect.UNKNOWN);
        }
    }

    @ParameterizedTest
    @MethodSource("databases")
    void oneRefusedStatementChangedNothing(String database) throws SQLException {
        try (Connection connection = open(database);
                Statement statement = connection.createStatement();
                PreparedStatement prepared = connection.prepareStatement(REFUSED)) {
            assertThat(List.of(
                            readThrown(() -> statement.execute(REFUSED)),
                            readThrown(prepared::executeUpdate),
                            readThrown(() -> spring(connection).update(INSERT, 0)),
                            readThrown(() -> spring(connection).update(REFUSED + ";")),
                            readThrown(() -> spring(connection).execute(REFUSED))))
                    .containsOnly(notApplied(FailureClass.CONFLICT));
            assertThat(added(connection)).isZero();
        }
    }

    @Test
    void aBatchThatPgjdbcSendsInPartsIsUnknown() throws SQLException {
        List<Integer> ids = IntStream.rangeClosed(-2000, 0).boxed().toList();
        try (Connection connection = open("postgresql")) {
            Throwable error = catchThrowable(() -> prepared(connection, ids).executeBatch());

            assertThat(added(connection)).isPositive();
            assertThat(read(error)).isEqualTo(unknown(FailureClass.CONFLICT));
        }
    }

    @Test
    void sqlitesExceptionShowsNothingWithoutItsStack() throws SQLException {
        try (Connection connection = open("sqlite")) {
            SQLException error = failedBatch(connection);
            error.setStackTrace(new StackTraceElement[0]);

            assertThat(read(error)).isEqualTo(unknown(FailureClass.CONFLICT));
        }
    }

    @Test
    void aToolWhoseBatchFailedAtItsThirdRowIsInDoubt(@TempDir Path directory) throws SQLException {
        try (Connection connection = open("sqlite");
                Belay belay = Belay.builder()
                        .ledger(directory.resolve("ledger.db"))
                        .tools(new Orders(connection))
                        .build();
                Task task = belay.task(Caller.conversation("c"))) {
            assertThat(task.call("save", "{\"ids\":[1,2,0]}").effect()).isEqualTo(Effect.UNKNOWN);
            assertThat(added(connection)).isEqualTo(2);
        }
    }

    private static Connection open(String database) throws SQLException {
        Connection connection = DriverManager.getConnection(
                switch (database) {
                    case "sqlite" -> "jdbc:sqlite::memory:";
                    case "h2" -> "jdbc:h2:mem:";
                    default -> Postgres.shared().newDatabase().url();
                });
        spring(connection).execute("create table orders (id integer primary key)");
        spring(connection).execute(REFUSED);
        return connection;
    }

    private static Integer added(Connection connection) {
        return spring(connection).queryForObject("select count(*) - 1 from orders", Integer.class);
    }

    private static PreparedStatement prepared(Connection connection, List<Integer> ids) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(INSERT);
        for (int id : ids) {
            statement.setInt(1, id);
            statement.addBatch();
        }
        return statement;
    }

    private static Statement plain(Connection connection) throws SQLException {
        Statement statement = connection.createStatement();
        for (String sql : STATEMENTS) {
            statement.addBatch(sql);
        }
        return statement;
    }

    private static SQLException failedBatch(Connection connection) {
        return (SQLException) catchThrowable(() -> prepared(connection, IDS).executeBatch());
    }

    @SuppressWarnings("deprecation") // Applications still call it.
    private static void inChunks(JdbcTemplate spring) {
        spring.batchUpdate(INSERT, IDS, 2, (statement, id) -> statement.setInt(1, id));
    }

    private static JdbcTemplate spring(Connection connection) {
        return new JdbcTemplate(new SingleConnectionDataSource(connection, true));
    }
}
