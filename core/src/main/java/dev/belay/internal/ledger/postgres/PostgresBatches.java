package dev.belay.internal.ledger.postgres;

import dev.belay.internal.ledger.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Makes one PostgreSQL statement of many that have the same text, and a {@code {for each}} mark in it. */
final class PostgresBatches {
    private static final Map<List<String>, String> TEXTS = new ConcurrentHashMap<>();

    private PostgresBatches() {}

    /** The ending may name {@code place}, which is a statement's position in the list. */
    static Sql asOne(List<Sql> statements, String ending) {
        Sql first = statements.get(0);
        String text = TEXTS.computeIfAbsent(List.of(first.template(), ending), key -> forArrays(first) + " " + ending);
        return Sql.columnsOf(statements, text).number(statements.size());
    }

    /** Turns each question mark into a column of a table that is made from arrays. */
    private static String forArrays(Sql statement) {
        List<String> types = statement.types();
        List<String> columns = new ArrayList<>();
        String text = Pattern.compile("\\?").matcher(statement.template()).replaceAll(mark -> {
            String name = "value" + columns.size();
            columns.add("unnest(?::" + types.get(columns.size()) + "[]) AS " + name);
            return name;
        });
        // In a select list, because in a FROM clause each array would first be copied to a store of its own.
        return text.replace(
                "{for each}",
                "FROM (SELECT " + String.join(", ", columns) + ", generate_series(1, ?::int8) AS place) AS batch");
    }
}
