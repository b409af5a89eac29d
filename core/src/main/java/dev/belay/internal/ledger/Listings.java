package dev.belay.internal.ledger;

import dev.belay.Activity;
import dev.belay.Backlog;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Page;
import dev.belay.internal.Pseudonyms;
import dev.belay.internal.Reference;
import dev.belay.internal.ledger.sql.Dialect;
import dev.belay.internal.ledger.sql.Micros;
import dev.belay.internal.ledger.sql.Sql;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.StoredOperation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What operators ask of the ledger. Each question is put as a union of ranges, each of which one index holds in order. */
final class Listings {
    private static final int MAX_STEPS = 100_000;

    private static final String EQUAL_ELSEWHERE = """
            SELECT id FROM {schema}.belay_operations %s AND principal = ? AND created_at >= ?
            AND coalesce(tenant, '') = coalesce(?, '') AND fingerprint = ? AND scope <> ?""";
    private static final String WITHOUT_OUTPUTS = "SELECT " + OperationRows.COLUMNS_BUT_OUTPUT
            + " FROM (%s) AS found JOIN {schema}.belay_operations AS o ON o.id {equals found.id}";

    /** The two directions of a listing, each with the SQL for the head of one range, and for the page of several. */
    private enum Order {
        OLDEST_FIRST(">", "ASC", Long.MIN_VALUE),
        NEWEST_FIRST("<", "DESC", Long.MAX_VALUE);

        final String head;
        final String page;
        final long start;

        Order(String beyond, String direction, long start) {
            String sorted = " ORDER BY created_at " + direction + ", id " + direction + " LIMIT ?)";
            head = "SELECT * FROM (SELECT created_at, id %s AND (created_at, id) " + beyond + " (?, ?)" + sorted
                    + " AS head";
            page = "SELECT " + OperationRows.COLUMNS + " FROM (%s" + sorted + " AS page"
                    + " JOIN {schema}.belay_operations AS o ON o.id {equals page.id}"
                    + " ORDER BY page.created_at " + direction + ", page.id " + direction;
            this.start = start;
        }
    }

    /** A place in a listing, which stays valid when the operation there is purged. */
    private record Position(long micros, String id) {
        static Position parse(String text) {
            if (!text.matches("-?\\d{1,18}_.+")) {
                throw new IllegalArgumentException("after must be the next() of a page, just as it was given");
            }
            String[] parts = text.split("_", 2);
            return new Position(Long.parseLong(parts[0]), parts[1]);
        }

        String text() {
            return micros + "_" + id;
        }
    }

    private final Dialect dialect;

    Listings(Dialect dialect) {
        this.dialect = dialect;
    }

    Page<StoredOperation> list(OperationQuery query) {
        Set<OperationState> states = query.states().isEmpty() ? EnumSet.allOf(OperationState.class) : query.states();
        List<Sql> ranges = query.search()
                .map(search -> matching(search, states, query))
                .orElseGet(() -> ListingRange.holding(states::contains).stream()
                        .map(range -> on(range, query))
                        .toList());
        Order order = query.newestFirst() ? Order.NEWEST_FIRST : Order.OLDEST_FIRST;
        Position after = query.after().map(Position::parse).orElse(new Position(order.start, ""));
        int wanted = query.limit() + 1;
        List<Sql> heads = ranges.stream()
                .map(range -> range.within(order.head)
                        .number(after.micros())
                        .text(after.id())
                        .number(wanted))
                .toList();
        Sql page = Sql.join(" UNION ", heads).within(order.page).number(wanted);
        List<StoredOperation> found = dialect.survey(page, OperationRows::read);
        if (found.size() < wanted) {
            return new Page<>(found, Optional.empty());
        }
        Intent last = found.get(query.limit() - 1).intent();
        return new Page<>(
                found.subList(0, query.limit()),
                Optional.of(new Position(Micros.of(last.createdAt()), last.id()).text()));
    }

    /** See {@link Ledger#equalElsewhere}. */
    List<StoredOperation> equalElsewhere(Intent intent, String principal, Instant recordedSince) {
        List<Sql> ranges = ListingRange.holding(state -> state != OperationState.FAILED).stream()
                .map(range -> range.through("belay_by_principal")
                        .within(EQUAL_ELSEWHERE)
                        .text(principal)
                        .time(recordedSince)
                        .text(intent.caller().tenant().orElse(null))
                        .text(intent.fingerprint())
                        .text(intent.scope()))
                .toList();
        return dialect.lookUp(Sql.join(" UNION ALL ", ranges).within(WITHOUT_OUTPUTS), OperationRows::read);
    }

    Backlog backlog(@Nullable String tenant) {
        record Open(OperationState state, long count, Instant oldest) {}
        List<Sql> ranges = ListingRange.holding(state -> !state.isSettled()).stream()
                .map(range -> on(range, ofTenant(tenant))
                        .within("SELECT listed_as, count(*), min(created_at) %s GROUP BY listed_as"))
                .toList();
        List<Open> open = dialect.survey(
                Sql.join(" UNION ALL ", ranges),
                row -> new Open(OperationState.valueOf(row.text()), row.number(), row.time()));
        return new Backlog(
                open.stream().collect(Collectors.toMap(Open::state, Open::count)),
                open.stream().collect(Collectors.toMap(Open::state, Open::oldest)));
    }

    List<Activity> activity(@Nullable String tenant, Instant from, Duration step) {
        record Count(int step, OperationState state, long count) {}
        Instant now = dialect.now();
        long width = Micros.of(step);
        if (width <= 0 || Duration.between(from, now).dividedBy(step) >= MAX_STEPS) {
            throw new IllegalArgumentException("step must be positive, and long enough to reach from " + from
                    + " to now in " + MAX_STEPS + " steps, but is " + step);
        }
        int steps = from.isAfter(now) ? 0 : (int) ((Micros.of(now) - Micros.of(from)) / width) + 1;
        List<Sql> ranges = new ArrayList<>();
        for (ListingRange range : ListingRange.holding(state -> true)) {
            Sql select = Sql.of("SELECT (created_at - ?) / ?, '" + range.state() + "', count(*)")
                    .time(from)
                    .number(width);
            ranges.add(Sql.join(" ", List.of(select, on(range, ofTenant(tenant))))
                    .within("%s AND created_at >= ? AND created_at < ? GROUP BY 1")
                    .time(from)
                    .time(from.plus(step.multipliedBy(steps))));
        }
        Map<Integer, Map<OperationState, Long>> counts = dialect
                .survey(
                        Sql.join(" UNION ALL ", ranges),
                        row -> new Count(row.count(), OperationState.valueOf(row.text()), row.number()))
                .stream()
                .collect(Collectors.groupingBy(Count::step, Collectors.toMap(Count::state, Count::count, Long::sum)));
        return IntStream.range(0, steps)
                .mapToObj(i -> new Activity(from.plus(step.multipliedBy(i)), counts.getOrDefault(i, Map.of())))
                .toList();
    }

    private static OperationQuery ofTenant(@Nullable String tenant) {
        return tenant == null ? OperationQuery.all() : OperationQuery.all().withTenant(tenant);
    }

    private static Sql on(ListingRange range, OperationQuery query) {
        String narrowest = query.principal()
                .map(principal -> "belay_by_principal")
                .or(() -> query.tenant()
                        .map(tenant -> query.tool().isPresent() ? "belay_by_tenant_and_tool" : "belay_by_tenant"))
                .or(() -> query.tool().map(tool -> "belay_by_tool"))
                .or(() -> query.owner().map(owner -> "belay_by_owner"))
                .orElse("belay_by_state");
        return filtered(range.through(narrowest), query);
    }

    private List<Sql> matching(String search, Set<OperationState> states, OperationQuery query) {
        // As an expression, the listing cannot tempt PostgreSQL away from the index that holds what is searched for.
        String listed = states.stream()
                .sorted()
                .map(Enum::name)
                .collect(Collectors.joining("', '", " AND listed_as || '' <> '' AND state IN ('", "')"));
        Stream<Sql> exact = Stream.of(
                Sql.of("WHERE id = ?").text(search.toLowerCase(Locale.ROOT)),
                Scopes.guardsOf(search).within("""
                                WHERE id {in SELECT found.id FROM (%s) AS g
                                    CROSS JOIN {schema}.belay_operations AS found {using belay_by_scope}
                                    WHERE found.scope_since {equals g.since} AND found.scope = g.name}
                                AND substr(coalesce(principal, ''), 1, length(?)) <> ?""").text(Pseudonyms.PREFIX).text(Pseudonyms.PREFIX),
                Sql.of("{using belay_by_label} WHERE substr(key_label, 1, 200) = substr(?, 1, 200) AND key_label = ?")
                        .text(search)
                        .text(search));
        return Stream.concat(exact, Reference.parse(search).map(this::withReference).stream())
                .map(match -> filtered(match.within("%s" + listed), query))
                .toList();
    }

    /** The ids of a minute or so are a range of the primary key. */
    private Sql withReference(Reference reference) {
        List<Sql> minutes = reference.idPrefixes(dialect.now()).stream()
                .map(prefix -> Sql.of("SELECT id FROM {schema}.belay_operations WHERE id > ? AND id < ? AND id LIKE ?")
                        .text(prefix)
                        .text(prefix + '~')
                        .text('%' + reference.idSuffix()))
                .toList();
        return Sql.join(" UNION ALL ", minutes).within("WHERE id {in %s}");
    }

    /** The FROM and WHERE clauses for the operations that meet a condition and the query's filters. */
    private static Sql filtered(Sql condition, OperationQuery query) {
        List<Sql> terms = new ArrayList<>();
        terms.add(condition.within("FROM {schema}.belay_operations %s"));
        query.tenant().ifPresent(tenant -> terms.add(Sql.of("tenant = ?").text(tenant)));
        query.principal()
                .ifPresent(principal -> terms.add(Sql.of("principal = ?").text(principal)));
        query.tool().ifPresent(tool -> terms.add(Sql.of("tool = ?").text(tool)));
        query.owner().ifPresent(owner -> terms.add(Sql.of("owner = ?").text(owner)));
        return Sql.join(" AND ", terms);
    }
}
