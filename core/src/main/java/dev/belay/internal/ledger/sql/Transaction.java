package dev.belay.internal.ledger.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The statements of one connection, while a transaction is open on it. Not thread-safe. */
public final class Transaction {
    private static final int MAX_PREPARED = 64;

    private final Connection connection;
    private final UnaryOperator<String> expand;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    /** Takes the function that turns a {@link Sql} template into this database's SQL. */
    public Transaction(Connection connection, UnaryOperator<String> expand) {
        this.connection = connection;
        this.expand = expand;
    }

    public <T> List<T> query(Sql query, Row.Reader<T> reader) throws SQLException {
        return Row.readAll(bound(query).executeQuery(), reader);
    }

    /** Returns how many rows it changed. */
    public int update(Sql statement) throws SQLException {
        return bound(statement).executeUpdate();
    }

    /** Sends statements that all have the same text together, and returns how many rows each changed. */
    public int[] updateAll(List<Sql> statements) throws SQLException {
        if (statements.isEmpty()) {
            return new int[0];
        }
        for (Sql statement : statements) {
            bound(statement).addBatch();
        }
        return prepare(statements.get(0).template()).executeBatch();
    }

    /** Runs plain SQL, which may be several statements but returns no rows. */
    public void script(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        }
    }

    public PreparedStatement bound(Sql sql) throws SQLException {
        PreparedStatement statement = prepare(sql.template());
        sql.bind(statement);
        return statement;
    }

    private PreparedStatement prepare(String template) throws SQLException {
        PreparedStatement statement = prepared.get(template);
        if (statement == null) {
            if (prepared.size() == MAX_PREPARED) {
                closeStatements();
            }
            statement = connection.prepareStatement(expand.apply(template));
            prepared.put(template, statement);
        }
        return statement;
    }

    public void closeStatements() throws SQLException {
        List<PreparedStatement> statements = List.copyOf(prepared.values());
        prepared.clear();
        for (PreparedStatement statement : statements) {
            statement.close();
        }
    }
}
