package dev.belay.cli;

import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.console.internal.Receipt;
import dev.belay.console.internal.Situation;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that puts a named operator's decision into one operation's history. */
abstract class ActionCommand extends Subcommand {
    @Parameters(paramLabel = "ID", description = "The operation's id or reference.")
    String id = "";

    @Option(
            names = "--by",
            paramLabel = "NAME",
            required = true,
            converter = Conversions.Words.class,
            description = "Your name, for the history.")
    String by = "";

    /** Such as {@code Approved}. */
    private final String done;

    ActionCommand(String done) {
        this.done = done;
    }

    abstract Outcome act(Operations operations, String operationId);

    @Override
    public final void run() {
        main().ledger.use(belay -> {
            Operation operation = find(belay.operations(), id);
            Receipt receipt = submit(belay.operations(), operation);
            if (receipt.signed().isEmpty()) {
                // Acting first applies what time has done, such as a dead worker's lapsed lease, and that is a change.
                receipt = submit(belay.operations(), find(belay.operations(), operation.id()));
            }
            if (!receipt.recorded()) {
                throw new Stop(Stop.REFUSED, "Refused. " + receipt.refusal() + advice(receipt.outcome()));
            }
            out().line(done + " " + operation.id() + ", by " + by + ": " + operation.label());
            Situation after = situation(belay.operations(), find(belay.operations(), operation.id()));
            out().line(after.result());
            if (this instanceof Retry) {
                after.owedWait().ifPresent(out()::line);
            }
        });
    }

    private Receipt submit(Operations operations, Operation operation) {
        return Receipt.of(operations, operation.id(), operation.revision(), by, desk -> act(desk, operation.id()));
    }

    private static String advice(Outcome refusal) {
        return refusal.blockedBy()
                .map(other -> " See it with 'show " + other + "'. To overrule, add --despite " + other)
                .orElse("");
    }

    /** The option of the commands that let an operation run. */
    static final class Overrule {
        @Option(
                names = "--despite",
                paramLabel = "OTHER_ID",
                description = "Go ahead although this operation, which a refusal named, may have done the same.")
        @Nullable
        String other;

        Operations applyTo(Operations operations) {
            return other == null
                    ? operations
                    : operations.despite(find(operations, other).id());
        }
    }

    @Command(
            name = "approve",
            description = {
                "Records an approval, or renews the lapsed one of an operation in doubt. Once enough people have approved, a"
                        + " live worker that has the tool runs the stored arguments.",
                "Only a process that has the tool can check other arguments: edit them in the application's own console."
            })
    static final class Approve extends ActionCommand {
        @Mixin
        Overrule overrule = new Overrule();

        Approve() {
            super("Approved");
        }

        @Override
        Outcome act(Operations operations, String operationId) {
            return overrule.applyTo(operations).approve(operationId, by);
        }
    }

    @Command(name = "decline", description = "Declines an operation that awaits approval.")
    static final class Decline extends ActionCommand {
        @Option(
                names = "--reason",
                paramLabel = "TEXT",
                converter = Conversions.Words.class,
                description = "Why, for the history. The model never sees it.")
        String reason = "";

        @Option(
                names = "--message",
                paramLabel = "TEXT",
                converter = Conversions.Words.class,
                description =
                        "Why, for the user, in place of --reason. The model may pass it on, and may ask again at once.")
        @Nullable
        String message;

        Decline() {
            super("Declined");
        }

        @Override
        Outcome act(Operations operations, String operationId) {
            if (message == null) {
                return operations.decline(operationId, by, reason);
            }
            if (!reason.isEmpty()) {
                throw new Stop(Stop.USAGE, "Give --reason for the history or --message for the user, but not both.");
            }
            return operations.reject(operationId, by, message);
        }
    }

    @Command(
            name = "resolve",
            description = "Settles a doubt with what you found at the service.",
            customSynopsis = "belay resolve ID (--applied | --not-applied) --by=NAME --reason=TEXT [OPTIONS]")
    static final class Resolve extends ActionCommand {
        @Option(
                names = "--applied",
                arity = "0",
                description = "It happened. It counts as done, and is not sent again.")
        boolean applied;

        @Option(
                names = "--not-applied",
                arity = "0",
                description = "It did not happen, and cannot still land. The agent may then ask anew.")
        boolean notApplied;

        @Option(
                names = "--reason",
                paramLabel = "TEXT",
                required = true,
                converter = Conversions.Words.class,
                description = "Where you looked and what you saw, for the history.")
        String reason = "";

        Resolve() {
            super("Resolved");
        }

        @Override
        Outcome act(Operations operations, String operationId) {
            if (applied == notApplied) {
                throw new Stop(Stop.USAGE, "Give exactly one of --applied and --not-applied.");
            }
            return operations.resolve(operationId, applied ? Effect.APPLIED : Effect.NOT_APPLIED, by, reason);
        }
    }

    @Command(
            name = "retry",
            description =
                    "Asks a live worker that has the tool to try a deferred or doubtful operation again, if that is safe."
                            + " A declined one is put up for approval again.")
    static final class Retry extends ActionCommand {
        @Mixin
        Overrule overrule = new Overrule();

        Retry() {
            super("Asked for a retry of");
        }

        @Override
        Outcome act(Operations operations, String operationId) {
            return overrule.applyTo(operations).retry(operationId, by);
        }
    }

    @Command(
            name = "reconcile",
            description =
                    "Has a live worker ask the service what became of a doubtful operation. Nothing is sent again.")
    static final class Reconcile extends ActionCommand {
        Reconcile() {
            super("Asked to reconcile");
        }

        @Override
        Outcome act(Operations operations, String operationId) {
            return operations.reconcile(operationId, by);
        }
    }

    @Command(name = "withdraw", description = "Gives up an operation that awaits approval or is deferred.")
    static final class Withdraw extends ActionCommand {
        Withdraw() {
            super("Withdrew");
        }

        @Override
        Outcome act(Operations operations, String operationId) {
            return operations.withdraw(operationId, by);
        }
    }
}
