package dev.belay.internal.ledger.sql;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A statement and its values, which are added in the order of its question marks. Not thread-safe.
 *
 * <p>The text is the same for both databases, but for these marks:
 *
 * <ul>
 *   <li>{@code {schema}.} before a table's name;
 *   <li>{@code {using INDEX}} after it, which binds SQLite's planner;
 *   <li>{@code {equals X}}, and {@code {in QUERY}}, for a join that must look each row up, though PostgreSQL may think the table small;
 *   <li>{@code {row X, Y}}, for the values of a new operation: a SELECT would make SQLite copy each page that it changes;
 *   <li>{@code {skip locked}} at the end of a query;
 *   <li>{@code {for each}}, where PostgreSQL can take a FROM clause with the values of many like statements.
 * </ul>
 */
public final class Sql {
    /** Nulls carry their type, or the PostgreSQL driver would prepare the statement anew whenever one comes or goes. */
    private enum Null {
        TEXT,
        NUMBER
    }

    private final String template;
    private final List<Object> values = new ArrayList<>();

    private Sql(String template) {
        this.template = template;
    }

    public static Sql of(String template) {
        return new Sql(template);
    }

    /** The parts' texts with a separator between them, and all their values. */
    public static Sql join(String separator, List<Sql> parts) {
        Sql joined = of(parts.stream().map(Sql::template).collect(Collectors.joining(separator)));
        parts.forEach(joined::valuesOf);
        return joined;
    }

    /** This statement in the place of the {@code %s} in another text. Values added later follow its own. */
    public Sql within(String outer) {
        return of(outer.replace("%s", template)).valuesOf(this);
    }

    /** The PostgreSQL types of its values. */
    public List<String> types() {
        return values.stream().map(Sql::typeOf).toList();
    }

    private static String typeOf(Object value) {
        if (value instanceof Boolean) {
            return "bool";
        }
        return value instanceof String || value == Null.TEXT ? "text" : "int8";
    }

    public Sql text(@Nullable String value) {
        return add(value == null ? Null.TEXT : StoredText.encode(value));
    }

    public Sql number(long value) {
        return add(value);
    }

    public Sql flag(boolean value) {
        return add(value);
    }

    /** Adds a time as microseconds since 1970. */
    public Sql time(@Nullable Instant value) {
        return value == null ? add(Null.NUMBER) : number(Micros.of(value));
    }

    Sql valuesOf(Sql other) {
        values.addAll(other.values);
        return this;
    }

    /** Adds the values of many statements as one, from {@link #appendValues}. */
    public Sql packed(StringBuilder values) {
        return add(values.toString());
    }

    /**
     * Appends one line: a first value and then this statement's. Stored text has U+001A only before a hex digit, so with
     * "/" after it, it parts lines, with "," it parts values, and with "-" it stands for null.
     */
    public void appendValues(@Nullable String first, StringBuilder lines) {
        lines.append(lines.isEmpty() ? "" : "\u001a/").append(first == null ? "\u001a-" : StoredText.encode(first));
        for (Object value : values) {
            lines.append("\u001a,").append(value instanceof Null ? "\u001a-" : value);
        }
    }

    private Sql add(Object value) {
        values.add(value);
        return this;
    }

    public String template() {
        return template;
    }

    void bind(PreparedStatement statement) throws SQLException {
        int index = 0;
        for (Object value : values) {
            index++;
            if (value instanceof String text) {
                statement.setString(index, text);
            } else if (value instanceof Long number) {
                statement.setLong(index, number);
            } else if (value instanceof Boolean flag) {
                statement.setBoolean(index, flag);

            } else {
                statement.setNull(index, value == Null.TEXT ? Types.VARCHAR : Types.BIGINT);
            }
        }
    }
}
