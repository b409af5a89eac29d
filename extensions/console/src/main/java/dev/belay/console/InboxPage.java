package dev.belay.console;

import static java.util.stream.Collectors.joining;

import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.console.internal.Field;
import dev.belay.console.internal.Situation;
import dev.belay.console.internal.Times;
import dev.belay.console.internal.Wording;
import java.text.Normalizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What {@code inbox.html} shows: the backlog, the filters, and one page of operations. */
final class InboxPage {
    /** A review may be a payment that nobody knows of, so reviews come first. */
    private static final List<OperationState> FOR_A_PERSON =
            List.of(OperationState.NEEDS_REVIEW, OperationState.AWAITING_APPROVAL, OperationState.DEFERRED);

    private static final List<String> FILTERS = List.of("q", "state", "tool", "tenant", "principal", "owner");
    private static final String PERSON = "person";
    private static final String ALL = "all";
    private static final int PAGE_SIZE = 50;
    private static final int MOST_ASIDE = 20;
    private static final int SUMMARY_LENGTH = 120;

    final Visit visit;
    final Map<String, String> filter = new LinkedHashMap<>();

    /** Whether the search has no exact match in any state, and is looked for inside values instead. */
    final boolean isLoose;

    private final OperationQuery query;
    private final Listing listing;

    record Choice(String value, String label, boolean selected) {}

    record Table(List<Line> lines) {}

    record Line(
            String link,
            Badge badge,
            Operation operation,
            String key,
            String summary,
            String why,
            String fate,
            String tenant,
            String age,
            String recorded) {}

    InboxPage(Visit visit) {
        this.visit = visit;
        FILTERS.forEach(name -> filter.put(name, visit.parameter(name)));
        OperationQuery filtered = new OperationQuery(
                Set.of(),
                given("tool"),
                given("tenant"),
                given("owner"),
                Optional.empty(),
                Optional.empty(),
                PAGE_SIZE,
                false,
                given("principal"));
        Optional<OperationQuery> exact = given("q").flatMap(search -> exactly(search, filtered));
        isLoose = given("q").isPresent() && exact.isEmpty();
        query = exact.orElse(filtered);
        listing = Listing.read(
                visit,
                queries(),
                visit.parameter("after"),
                PAGE_SIZE,
                each -> matches(each)
                        && (!state().equals(PERSON) || each.standing().needsOperator()));
    }

    /** The first other operation that a person can act on. */
    static Optional<Operation> nextAfter(Operation current, Visit visit) {
        return Listing.read(
                        visit,
                        forAPerson(OperationQuery.all().withLimit(PAGE_SIZE)),
                        "",
                        1,
                        other -> !other.operation().id().equals(current.id())
                                && other.standing().needsOperator())
                .kept()
                .stream()
                .findFirst()
                .map(Situation::operation);
    }

    private static List<OperationQuery> forAPerson(OperationQuery query) {
        return FOR_A_PERSON.stream().map(query::withStates).toList();
    }

    /** The ledger's indexes hold whole values in their own case, so the usual ways of typing one are tried in turn. */
    private Optional<OperationQuery> exactly(String search, OperationQuery filtered) {
        String plain = Normalizer.normalize(search, Normalizer.Form.NFKC);
        return Stream.of(search, plain, plain.toUpperCase(Locale.ROOT), plain.toLowerCase(Locale.ROOT))
                .distinct()
                .map(filtered::withSearch)
                .filter(each -> !visit.list(each.withLimit(1)).items().isEmpty())
                .findFirst();
    }

    private boolean matches(Situation situation) {
        if (!isLoose) {
            return true;
        }
        Operation operation = situation.operation();
        String search = folded(visit.search());
        return Stream.of(
                        operation.id(),
                        operation.reference(),
                        operation.label(),
                        operation.key().orElse(""),
                        operation.caller().conversationId(),
                        operation.caller().principal().orElse(""))
                .anyMatch(value -> folded(value).contains(search));
    }

    private static String folded(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    }

    /** Work is taken oldest first, but of what is over, the latest matters most. */
    private List<OperationQuery> queries() {
        if (state().equals(PERSON)) {
            return forAPerson(query);
        }
        if (state().equals(ALL)) {
            return isLoose ? Listing.openThenSettled(query) : List.of(query.withNewestFirst(true));
        }
        try {
            OperationState state = OperationState.valueOf(state());
            return List.of(query.withStates(state).withNewestFirst(state.isSettled()));
        } catch (IllegalArgumentException e) {
            throw Refusal.badRequest("It names a state that does not exist.");
        }
    }

    /** Someone who searches wants the operation wherever it stands, unless they chose a state. */
    private String state() {
        return given("state").orElse(given("q").isPresent() ? ALL : PERSON);
    }

    private Optional<String> given(String name) {
        return Optional.of(visit.parameter(name)).filter(value -> !value.isEmpty());
    }

    String title() {
        return "Inbox";
    }

    List<Tile> tiles() {
        return Tile.all(visit, state());
    }

    List<Choice> choices() {
        Map<String, String> labels = new LinkedHashMap<>();
        labels.put(PERSON, "Needs a person");
        labels.put(ALL, "Any state");
        Stream.of(OperationState.values())
                .forEach(state -> labels.put(state.name(), Badge.of(state).label()));
        return labels.entrySet().stream()
                .map(each ->
                        new Choice(each.getKey(), each.getValue(), each.getKey().equals(state())))
                .toList();
    }

    Table found() {
        return new Table(listing.kept().stream().map(this::line).toList());
    }

    /** What is open by its state, but waits for a worker or for its user, or has expired. */
    Table aside() {
        return new Table(setAside().limit(MOST_ASIDE).map(this::line).toList());
    }

    boolean hasAside() {
        return setAside().findAny().isPresent();
    }

    String moreAside() {
        long more = setAside().count() - MOST_ASIDE;
        return more > 0 ? "And " + more + " more. Choose a state to see them all." : "";
    }

    private Stream<Situation> setAside() {
        return listing.passed().stream().filter(this::matches);
    }

    private Line line(Situation situation) {
        Operation operation = situation.operation();
        return new Line(
                visit.link(operation.id()),
                Badge.of(situation),
                operation,
                operation.key().orElse(""),
                operation.arguments().map(InboxPage::summary).orElse(""),
                situation.why(),
                situation.fate(),
                operation.caller().tenant().orElse(""),
                Times.between(operation.createdAt(), visit.now()),
                Times.exact(operation.createdAt()));
    }

    /** It may be cut short, which is why nothing can be approved from the list. */
    private static String summary(String arguments) {
        String all = leaves(Field.of(arguments))
                .limit(SUMMARY_LENGTH)
                .map(field ->
                        field.name() + ": " + (field.absence().isEmpty() ? field.value() : "(" + field.absence() + ")"))
                .collect(joining(" · "));
        return all.codePointCount(0, all.length()) <= SUMMARY_LENGTH
                ? all
                : all.substring(0, all.offsetByCodePoints(0, SUMMARY_LENGTH)) + "…";
    }

    private static Stream<Field> leaves(List<Field> fields) {
        return fields.stream().flatMap(field -> field.isGroup() ? leaves(field.children()) : Stream.of(field));
    }

    boolean isEmpty() {
        return listing.kept().isEmpty();
    }

    boolean isFiltered() {
        return !state().equals(PERSON) || isNarrowed();
    }

    private boolean isNarrowed() {
        return FILTERS.stream()
                .anyMatch(name -> !name.equals("state") && given(name).isPresent());
    }

    /** How many would match in any state, for a list that its state has left empty. */
    String elsewhere() {
        if (!isNarrowed() || state().equals(ALL)) {
            return "";
        }
        Listing any = Listing.read(visit, Listing.openThenSettled(query), "", PAGE_SIZE, this::matches);
        int count = any.kept().size();
        boolean settled =
                any.kept().stream().allMatch(each -> each.operation().state().isSettled());
        return count == 0
                ? ""
                : (any.next().isEmpty() ? "" : "At least ")
                        + Wording.count(count, settled ? "settled operation" : "other operation")
                        + (count == 1 ? " matches" : " match");
    }

    String inAnyState() {
        return link(Map.of("state", ALL));
    }

    String order() {
        if (state().equals(PERSON)) {
            return "Reviews, then approvals, then deferred work; each oldest first";
        }
        return queries().get(0).newestFirst() ? "Newest first" : "Oldest first";
    }

    String firstPage() {
        return given("after").isPresent() ? link(Map.of()) : "";
    }

    String nextPage() {
        return listing.next().isEmpty() ? "" : link(Map.of("after", listing.next()));
    }

    private String link(Map<String, String> changes) {
        Map<String, String> parameters = new LinkedHashMap<>(filter);
        parameters.putAll(changes);
        return visit.inbox(parameters);
    }
}
