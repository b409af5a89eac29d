package dev.belay.cli;

import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Page;
import dev.belay.console.internal.Situation;
import dev.belay.console.internal.Times;
import dev.belay.console.internal.Visible;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "list",
        description = "Lists operations: the unsettled ones oldest first, then the settled ones newest first.")
final class ListCommand extends Subcommand {
    private static final int PAGE = 1000;

    @Option(
            names = "--state",
            paramLabel = "S",
            split = ",",
            converter = Conversions.State.class,
            description = "Only these states: ${COMPLETION-CANDIDATES}.")
    List<OperationState> states = new ArrayList<>();

    @Option(
            names = "--search",
            paramLabel = "TEXT",
            description = "Only those with this whole id, reference, operation key or conversation id.")
    Optional<String> search = Optional.empty();

    @Option(names = "--tool", paramLabel = "NAME", description = "Only this tool's.")
    Optional<String> tool = Optional.empty();

    @Option(names = "--tenant", paramLabel = "NAME", description = "Only this tenant's.")
    Optional<String> tenant = Optional.empty();

    @Option(names = "--principal", paramLabel = "NAME", description = "Only this person's.")
    Optional<String> principal = Optional.empty();

    @Option(names = "--owner", paramLabel = "NAME", description = "Only this owner's.")
    Optional<String> owner = Optional.empty();

    @Option(names = "--json", description = "Prints a JSON array, with arguments and results.")
    boolean json;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "Stops after this many; 0 for no limit. Default: ${DEFAULT-VALUE}.")
    long limit = 1000;

    private long shown;
    private boolean cutShort;

    @Override
    public void run() {
        if (limit < 0) {
            throw new Stop(Stop.USAGE, "--limit must be 0 or more.");
        }
        main().ledger.use(belay -> list(belay.operations()));
    }

    private void list(Operations operations) {
        if (json) {
            JsonListing listing = new JsonListing(out());
            read(operations, page -> page.forEach(listing::add));
            listing.end();
        } else {
            Instant now = operations.now();
            List<List<String>> rows = new ArrayList<>();
            rows.add(List.of("ID", "REFERENCE", "STANDING", "AGE", "TOOL", "TENANT", "OWNER", "KEY", "ACTION"));
            read(operations, page -> {
                page.forEach(operation -> rows.add(row(new Situation(operations, operation, now), now)));
                if (rows.size() > PAGE + 1) {
                    out().table("", rows);
                    rows.clear();
                }
            });
            out().table("", rows);
        }
        if (cutShort) {
            main().err
                    .line("Stopped after " + limit
                            + ", and there are more. Narrow the list, or use --limit 0 for all.");
        }
    }

    /** Page by page, so that memory does not grow with the ledger's past. */
    private void read(Operations operations, Consumer<List<Operation>> sink) {
        // One that settles between the two passes would otherwise be listed twice.
        Set<String> listedAsOpen = new HashSet<>();
        for (boolean settled : List.of(false, true)) {
            Set<OperationState> wanted = Stream.of(OperationState.values())
                    .filter(state -> state.isSettled() == settled && (states.isEmpty() || states.contains(state)))
                    .collect(Collectors.toSet());
            OperationQuery query = new OperationQuery(
                    wanted,
                    tool,
                    tenant,
                    owner,
                    search.map(Visible::trimmed),
                    Optional.empty(),
                    PAGE,
                    settled,
                    principal);
            Optional<OperationQuery> next = wanted.isEmpty() ? Optional.empty() : Optional.of(query);
            while (next.isPresent() && !cutShort && out().flush()) {
                Page<Operation> page = operations.list(next.get());
                List<Operation> fresh = page.items().stream()
                        .filter(operation -> !listedAsOpen.contains(operation.id()))
                        .toList();
                if (!settled) {
                    fresh.forEach(operation -> listedAsOpen.add(operation.id()));
                }
                cutShort = limit > 0 && fresh.size() > limit - shown;
                sink.accept(cutShort ? fresh.subList(0, (int) (limit - shown)) : fresh);
                shown += fresh.size();
                next = page.next().map(query::withAfter);
            }
        }
    }

    private static List<String> row(Situation situation, Instant now) {
        Operation operation = situation.operation();
        return List.of(
                operation.id(),
                operation.reference(),
                situation.standing().label(),
                Times.between(operation.createdAt(), now),
                operation.tool(),
                operation.caller().tenant().orElse("-"),
                operation.owner(),
                operation.key().orElse("-"),
                operation.label());
    }
}
