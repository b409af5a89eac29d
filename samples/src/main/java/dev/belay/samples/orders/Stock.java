package dev.belay.samples.orders;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.sqlite.SQLiteDataSource;

/** The shop's own database. It holds only counts, so nothing in it would stop an order from being reserved twice. Thread-safe. */
public final class Stock {
    private final SQLiteDataSource database = new SQLiteDataSource();

    /** Makes a new database that has five kettles. */
    public Stock(Path file) throws SQLException {
        database.setUrl("jdbc:sqlite:" + file);
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE stock (item TEXT PRIMARY KEY, available INTEGER NOT NULL)");
            statement.execute("INSERT INTO stock VALUES ('kettle', 5)");
        }
    }

    public DataSource database() {
        return database;
    }

    public int available(String item) {
        try (Connection connection = database.getConnection();
                PreparedStatement query = connection.prepareStatement("SELECT available FROM stock WHERE item = ?")) {
            query.setString(1, item);
            try (ResultSet row = query.executeQuery()) {
                return row.next() ? row.getInt(1) : 0;
            }
        } catch (SQLException e) {
            throw new IllegalStateException("The stock cannot be read", e);
        }
    }

    /** Returns false, and changes nothing, if there are too few. */
    static boolean take(Connection connection, String item, int quantity) throws SQLException {
        return add(connection, item, -quantity);
    }

    static void putBack(Connection connection, String item, int quantity) throws SQLException {
        add(connection, item, quantity);
    }

    private static boolean add(Connection connection, String item, int change) throws SQLException {
        try (PreparedStatement update = connection.prepareStatement(
                "UPDATE stock SET available = available + ? WHERE item = ? AND available + ? >= 0")) {
            update.setInt(1, change);
            update.setString(2, item);
            update.setInt(3, change);
            return update.executeUpdate() == 1;
        }
    }
}
