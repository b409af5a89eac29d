package dev.belay.cli;

import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.Operations;
import dev.belay.console.internal.Situation;
import dev.belay.console.internal.Visible;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A subcommand, with its way to the shared options and the terminal. */
abstract class Subcommand implements Runnable {
    @Spec
    @Nullable
    CommandSpec spec;

    final Main main() {
        return (Main) Objects.requireNonNull(spec).root().userObject();
    }

    final Terminal out() {
        return main().out;
    }

    static Situation situation(Operations operations, Operation operation) {
        return new Situation(operations, operation, operations.now());
    }

    /** Takes an id or a reference as it was pasted. */
    static Operation find(Operations operations, String pasted) {
        String id = Visible.trimmed(pasted);
        return operations.get(id.toLowerCase(Locale.ROOT)).orElseGet(() -> byReference(operations, id));
    }

    /** A search also finds keys and conversations, but those may name another operation tomorrow. */
    private static Operation byReference(Operations operations, String reference) {
        List<Operation> found = operations.list(OperationQuery.all().withSearch(reference)).items().stream()
                .filter(each -> !each.key().equals(Optional.of(reference))
                        && !each.caller().conversationId().equals(reference))
                .toList();
        if (found.size() > 1) {
            throw new Stop(Stop.USAGE, "Several operations have that reference. Find the id with 'list --search'.");
        }
        return found.stream()
                .findFirst()
                .orElseThrow(() -> new Stop(
                        Stop.NOT_FOUND,
                        "The ledger has no operation '" + reference
                                + "'. Give a whole id or reference, as 'list' shows it."));
    }
}
