package dev.belay.cli;

import dev.belay.Caller;
import dev.belay.Erasure;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.Operations;
import dev.belay.console.internal.Wording;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "erase",
        description =
                "Removes one person's data from their settled operations for good. Duplicates are still prevented.")
final class EraseCommand extends Subcommand {
    @Option(
            names = "--principal",
            paramLabel = "NAME",
            required = true,
            converter = Conversions.Words.class,
            description = "The person, as the application names them.")
    String principal = "";

    @Option(
            names = "--tenant",
            paramLabel = "NAME",
            description = "Their tenant. Without it, only callers with none are meant.")
    Optional<String> tenant = Optional.empty();

    @Option(
            names = "--by",
            paramLabel = "NAME",
            required = true,
            converter = Conversions.Words.class,
            description = "Your name, for the history.")
    String by = "";

    @Option(names = "--yes", description = "Goes ahead. Without it nothing is erased.")
    boolean confirmed;

    @Override
    public void run() {
        main().ledger.use(belay -> erase(belay.operations()));
    }

    private void erase(Operations operations) {
        String whom = "'" + principal + "' "
                + tenant.map(name -> "of the tenant '" + name + "'").orElse("with no tenant");
        if (!confirmed) {
            throw new Stop(
                    Stop.REFUSED,
                    "This erases the data of " + whom + " for good. See their operations with 'list --principal'. To go"
                            + " ahead, add --yes.");
        }
        Caller person = Caller.conversation("erasure").withPrincipal(principal);
        Erasure erasure = operations.erase(tenant.map(person::withTenant).orElse(person), by);
        out().line("Erased the data of " + whom + " from " + Wording.count(erasure.erased(), "operation") + ".");
        if (!erasure.open().isEmpty()) {
            out().table(
                            "  ",
                            erasure.open().stream()
                                    .map(open -> List.of(open.id(), open.label()))
                                    .toList());
            throw new Stop(
                    Stop.PARTLY_ERASED,
                    "It remains in " + Wording.count(erasure.open().size(), "open operation")
                            + ". Settle what is open, and erase again.");
        }
        // A forgotten --tenant must not pass for an erasure.
        if (erasure.erased() == 0) {
            List<Operation> others = operations
                    .list(OperationQuery.all().withPrincipal(principal).withLimit(1))
                    .items();
            if (!others.isEmpty()) {
                String option = others.get(0)
                        .caller()
                        .tenant()
                        .map(name -> "with --tenant " + name)
                        .orElse("without --tenant");
                throw new Stop(
                        Stop.NOT_FOUND,
                        "That principal has operations elsewhere. If they are meant, repeat this " + option);
            }
        }
    }
}
