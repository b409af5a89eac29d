package dev.belay.console;

import static java.util.stream.Collectors.joining;

import dev.belay.Erasure;
import dev.belay.Operation;
import dev.belay.console.internal.Wording;

/**
 * What {@code erase.html} asks before one person's data is erased. The person is the caller of an operation that the user can
 * see, so neither a typing error nor a forged form can reach someone else's data.
 */
final class ErasePage {
    private static final int MOST_NAMED = 10;

    final Visit visit;
    final Operation operation;
    final String principal;

    ErasePage(Visit visit, Operation operation) {
        visit.requireOperator();
        this.visit = visit;
        this.operation = operation;
        principal = operation
                .caller()
                .principal()
                .orElseThrow(
                        () -> Refusal.badRequest("This operation's caller has no principal, so it names no person."));
    }

    String title() {
        return "Erase personal data";
    }

    String tenant() {
        return operation.caller().tenant().orElse("");
    }

    String link() {
        return visit.link(operation.id());
    }

    String theirOperations() {
        return visit.operationsOf(operation.caller());
    }

    Reply submit() {
        if (!visit.parameter("confirmed").equals("yes")) {
            return Notice.refused("Erasing has to be confirmed.").showOn(visit, operation.id());
        }
        Erasure erasure =
                visit.operations().erase(operation.caller(), visit.user().name());
        String erased = "Erased this person's data from " + Wording.count(erasure.erased(), "operation") + ".";
        if (erasure.open().isEmpty()) {
            return new Notice(Tone.GOOD, erased, "None is left.").showOn(visit, operation.id());
        }
        String open = erasure.open().stream()
                .limit(MOST_NAMED)
                .map(Operation::reference)
                .collect(joining(", "));
        String rest = "It remains in " + Wording.count(erasure.open().size(), "open operation") + ": " + open
                + (erasure.open().size() > MOST_NAMED ? " and more" : "") + ". Settle what is open, and erase again.";
        return new Notice(Tone.DOUBT, erased, rest)
                .showOn(visit, erasure.open().get(0).id());
    }
}
