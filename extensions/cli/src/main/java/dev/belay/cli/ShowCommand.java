package dev.belay.cli;

import dev.belay.Operation;
import dev.belay.Operations;
import dev.belay.console.internal.Field;
import dev.belay.console.internal.Situation;
import dev.belay.console.internal.Standing;
import dev.belay.console.internal.Times;
import dev.belay.console.internal.Wording;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        description = "Shows one operation: what was asked, why it stands where it does, and its history.")
final class ShowCommand extends Subcommand {
    private static final String INDENT = "  ";

    @Parameters(paramLabel = "ID", description = "The operation's id or reference.")
    String id = "";

    @Override
    public void run() {
        main().ledger.use(belay -> show(belay.operations()));
    }

    private void show(Operations operations) {
        Operation operation = find(operations, id);
        Situation situation = situation(operations, operation);
        out().line(operation.label());
        out().line(situation.standing().label() + " (" + operation.state() + "). " + situation.headline() + ".");
        situation.explanation().forEach(sentence -> out().line(INDENT + sentence));
        if (operation.state().isInDoubt() || situation.standing() == Standing.DEFERRED) {
            String lead = situation.needsRenewal() ? "" : "A retry is not safe. ";
            out().line(INDENT + operation.retryRefusal().map(why -> lead + why).orElse("A retry is safe."));
        }

        heading("Arguments");
        operation.arguments().ifPresent(this::values);
        situation.whyHidden().ifPresent(why -> out().line(INDENT + why));
        operations.related(operation.id()).forEach(other -> {
            heading("The same conversation also asks for " + other.id() + ": " + other.label());
            other.arguments().ifPresent(this::values);
        });
        operation.output().ifPresent(output -> {
            heading("Result");
            values(output);
        });
        operation.message().ifPresent(message -> {
            heading("Message");
            out().line(INDENT + message);
        });

        heading("Details");
        out().table(
                        INDENT,
                        Wording.details(operation).entrySet().stream()
                                .map(each -> List.of(each.getKey(), each.getValue()))
                                .toList());

        heading("History");
        out().table(
                        INDENT,
                        situation.history().stream()
                                .map(entry -> List.of(
                                        Times.exact(entry.at()),
                                        Wording.step(entry)
                                                + entry.actor()
                                                        .map(by -> " by " + by)
                                                        .orElse(""),
                                        Wording.detail(entry)))
                                .toList());
        situation.advice().ifPresent(advice -> {
            heading("For this tool's developer");
            out().line(INDENT + advice.text());
        });
    }

    private void heading(String title) {
        out().line("");
        out().line(title);
    }

    private void values(String json) {
        Field.of(json).forEach(field -> print(field, INDENT));
    }

    private void print(Field field, String indent) {
        String value = field.absence().isEmpty()
                ? field.pieces().stream()
                        .map(piece -> piece.unseen() ? "<" + piece.text() + ">" : piece.text())
                        .collect(Collectors.joining())
                : "(" + field.absence() + ")";
        out().line(indent + field.name() + ":" + (field.isGroup() ? "" : " " + value));
        field.children().forEach(child -> print(child, indent + INDENT));
    }
}
