package dev.belay.internal.ledger;

import dev.belay.Timing;
import dev.belay.internal.ledger.sql.Micros;
import dev.belay.internal.ledger.sql.Row;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.operation.ToolTimings;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Maps each tool's {@link ToolTimings} to a row and back. */
final class TimingRows {
    static final String SELECT = "SELECT tool, timings, deadline FROM {schema}.belay_tools";

    private static final String UPSERT = """
            INSERT INTO {schema}.belay_tools (tool, timings, deadline) VALUES (?, ?, ?)
            ON CONFLICT (tool) DO UPDATE SET timings = excluded.timings, deadline = excluded.deadline""";

    private TimingRows() {}

    /** In order of name, so that workers that start together cannot deadlock. */
    static List<Sql> write(Map<String, ToolTimings> byTool) {
        return new TreeMap<>(byTool)
                .entrySet().stream()
                        .map(each -> Sql.of(UPSERT)
                                .text(each.getKey())
                                .text(timings(each.getValue()))
                                .number(Micros.of(each.getValue().deadline())))
                        .toList();
    }

    private static String timings(ToolTimings timings) {
        return Stream.of(Timing.values())
                .map(timing -> timing + "=" + timings.get(timing))
                .collect(Collectors.joining(" "));
    }

    static Map.Entry<String, ToolTimings> read(Row row) throws SQLException {
        String tool = row.text();
        Map<Timing, Duration> timings = new EnumMap<>(Timing.class);
        for (String pair : row.text().split(" ", -1)) {
            // A later release may know more timings than this one.
            for (Timing timing : Timing.values()) {
                if (pair.startsWith(timing + "=")) {
                    timings.put(timing, Duration.parse(pair.substring(pair.indexOf('=') + 1)));
                }
            }
        }
        return Map.entry(tool, new ToolTimings(timings, Micros.toDuration(row.number())));
    }
}
