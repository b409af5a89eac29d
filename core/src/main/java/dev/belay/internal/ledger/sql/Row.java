package dev.belay.internal.ledger.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row of a result. Each call reads the next column. */
public final class Row {
    /**
     * Turns a row into a value.
     *
     * @param <T> the value
     */
    @FunctionalInterface
    public interface Reader<T> {
        T read(Row row) throws SQLException;
    }

    private final ResultSet results;
    private int column;

    private Row(ResultSet results) {
        this.results = results;
    }

    /** Reads every row, and closes the results. */
    public static <T> List<T> readAll(ResultSet results, Reader<T> reader) throws SQLException {
        try (results) {
            List<T> values = new ArrayList<>();
            while (results.next()) {
                values.add(reader.read(new Row(results)));
            }
            return values;
        }
    }

    public String text() throws SQLException {
        return Objects.requireNonNull(textOrNull());
    }

    public @Nullable String textOrNull() throws SQLException {
        String stored = results.getString(++column);
        return stored == null ? null : StoredText.decode(stored);
    }

    public long number() throws SQLException {
        return results.getLong(++column);
    }

    public boolean flag() throws SQLException {
        return results.getBoolean(++column);
    }

    public Instant time() throws SQLException {
        return Micros.toInstant(number());
    }

    public @Nullable Instant timeOrNull() throws SQLException {
        Instant time = time();
        return results.wasNull() ? null : time;
    }

    public int count() throws SQLException {
        return Math.toIntExact(number());
    }

    /** Reads all the columns. */
    public long[] numbers() throws SQLException {
        long[] numbers = new long[results.getMetaData().getColumnCount()];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = number();
        }
        return numbers;
    }

    public boolean nextIsNull() throws SQLException {
        return results.getString(column + 1) == null;
    }
}
