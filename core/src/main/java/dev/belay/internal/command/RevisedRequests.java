package dev.belay.internal.command;

import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.EditedArguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.attempt.AttemptRefused;
import dev.belay.internal.cap.Caps;
import dev.belay.internal.execution.NewOperations;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.LookupResult;
import dev.belay.internal.operation.Consent;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.CallIdentity;
import dev.belay.internal.plan.CallMatcher;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.Fingerprints;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.PossibleRedos;
import dev.belay.internal.tool.RegisteredTool;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a request for approval that a person revises, by editing its arguments or by opening it again after a decline.
 * Like a task's call, it must not take another operation's key or pass a cap. Thread-safe.
 */
public final class RevisedRequests {
    private final Ledger ledger;
    private final OperationStore store;
    private final ToolVersions versions;
    private final Fingerprints fingerprints;
    private final NewOperations newOperations;
    private final Caps caps;
    private final PossibleRedos possibleRedos;

    /** The commit that makes an edit, and the operations that may have done what the edited one would. */
    record Edit(List<Guard> guards, List<OperationStore.Update> updates, List<StoredOperation> redos) {}

    /** Why the request cannot be revised, in words for the approver. */
    static final class Refusal extends Exception {
        private static final long serialVersionUID = 1L;

        final FailureClass failureClass;

        Refusal(FailureClass failureClass, @Nullable String why) {
            super(why);
            this.failureClass = failureClass;
        }
    }

    public RevisedRequests(
            Ledger ledger,
            OperationStore store,
            ToolVersions versions,
            Fingerprints fingerprints,
            NewOperations newOperations,
            Caps caps,
            PossibleRedos possibleRedos) {
        this.ledger = ledger;
        this.store = store;
        this.versions = versions;
        this.fingerprints = fingerprints;
        this.newOperations = newOperations;
        this.caps = caps;
        this.possibleRedos = possibleRedos;
    }

    /**
     * Prepares the edited operation and the end of the original, to be stored in one commit. The edited one has the
     * editor's approval and no other, so the user and the approver are asked again.
     *
     * @param conversation the conversation's guard, as it was before the original was checked
     * @return empty if the ledger has changed meanwhile
     */
    Optional<Edit> prepareEdit(
            StoredOperation original,
            Guard conversation,
            @Nullable RegisteredTool tool,
            String json,
            OperationEvent.Approved approval)
            throws Refusal {
        if (tool == null) {
            throw new Refusal(
                    FailureClass.UNSUPPORTED,
                    "Only a process that has its tool can check edited arguments. Edit it in the application's own console.");
        }
        Intent asked = original.intent();
        if (asked.undo() != null) {
            throw new Refusal(
                    FailureClass.UNSUPPORTED,
                    "An undo takes its arguments from what it reverses, so it cannot be edited.");
        }
        Arguments arguments = bind(original, tool, json);
        CallIdentity call = fingerprints.asStored(
                fingerprints.identify(tool, arguments, asked.caller()), tool, arguments, asked.caller());
        Consent consent = original.consent();
        if (call.isEqualTo(original)) {
            throw new Refusal(
                    FailureClass.INVALID_INPUT, "These are the arguments that it has. Approve it without an edit.");
        }
        LookupResult found =
                ledger.read(Lookup.forAnyTask(asked.scope(), call.fingerprint(), call.keyHash(), call.unnamedKey()));
        if (!found.conversationGuard().equals(conversation)) {
            return Optional.empty();
        }
        Optional<StoredOperation> same = found.operations().stream()
                .filter(other -> !other.id().equals(original.id()) && !other.isSettledUnapplied())
                .filter(other ->
                        other.holdsKey(call.keyHash()) || (call.isEqualTo(other) && answersAnEqualCall(other, tool)))
                .findFirst();
        if (same.isPresent()) {
            throw new Refusal(
                    FailureClass.CONFLICT,
                    "With these arguments it would be operation " + same.get().id() + ", which is "
                            + same.get().state() + ".");
        }

        NewOperations.Source source = new NewOperations.Source(
                asked.caller(),
                asked.scope(),
                found.nextSequence(),
                Intent.replyOfEdit(original.id()),
                null,
                null,
                asked.trace());
        StoredOperation edited = newOperations.create(tool, call, arguments, source, store.now());
        Caps.Decision cap = checkCaps(tool, edited, arguments, original);
        List<OperationEvent> events = List.of(
                new OperationEvent.ApprovalRequested(
                        null,
                        consent.user() != Consent.User.NOT_NEEDED
                                || tool.effect().confirm(),
                        true,
                        true,
                        cap.message()),
                new OperationEvent.PeopleRequired(consent.people()),
                new OperationEvent.Edited(approval.by(), original.id()),
                approval);
        Stream<StoredOperation> doneEarlier = found.operations().stream()
                .filter(other -> call.isEqualTo(other) && other.effect() != Effect.NOT_APPLIED)
                .filter(other -> !tool.effect().repeatable() || !possibleRedos.wereAskedTogether(original, other))
                .filter(other -> !CallMatcher.isPastDuplicateWindow(
                        other, store.timingsOf(other), store.now(), () -> ledger.changedSince(other)));
        List<StoredOperation> redos = possibleRedos.of(original, edited);
        return Optional.of(new Edit(
                Stream.concat(found.guards().stream(), cap.guards().stream()).toList(),
                List.of(
                        new OperationStore.Update(edited, events),
                        new OperationStore.Update(
                                original, List.of(new OperationEvent.Replaced(edited.id(), approval.by())))),
                redos.isEmpty() ? doneEarlier.toList() : redos));
    }

    /** Equal calls of a repeatable tool are separate actions, and a value that has been set may be set again. */
    private static boolean answersAnEqualCall(StoredOperation operation, RegisteredTool tool) {
        return operation.reporting().reportedAt() == null
                && !tool.effect().repeatable()
                && !(tool.isNatural() && operation.state() == OperationState.SUCCEEDED);
    }

    private Arguments bind(StoredOperation original, RegisteredTool tool, String json) throws Refusal {
        try {
            return EditedArguments.bind(json, storedArguments(original, tool), tool.binder());
        } catch (InvalidValue e) {
            throw new Refusal(FailureClass.INVALID_INPUT, e.getMessage());
        }
    }

    /** Checks that a declined request can be opened again, and returns the guards of its caps for that write. */
    List<Guard> checkReopening(StoredOperation declined, @Nullable RegisteredTool tool) throws Refusal {
        Intent intent = declined.intent();
        String key = intent.keyHash();
        Optional<StoredOperation> holder =
                ledger.read(Lookup.forAnyTask(intent.scope(), intent.fingerprint(), key, null)).operations().stream()
                        .filter(other -> !other.isSettledUnapplied() && other.holdsKey(key))
                        .findFirst();
        if (holder.isPresent()) {
            throw new Refusal(FailureClass.CONFLICT, "Operation " + holder.get().id() + " has taken its key since.");
        }
        if (tool == null || declined.payload().arguments() == null) {
            return List.of();
        }
        return checkCaps(tool, declined, storedArguments(declined, tool), null).guards();
    }

    private Caps.Decision checkCaps(
            RegisteredTool tool, StoredOperation request, Arguments arguments, @Nullable StoredOperation replaced)
            throws Refusal {
        Caps.Decision cap = caps.check(tool, request, arguments, replaced);
        if (cap.kind() == Caps.Decision.Kind.OVER) {
            throw new Refusal(FailureClass.REJECTED, cap.message());
        }
        return cap;
    }

    private Arguments storedArguments(StoredOperation operation, RegisteredTool tool) throws Refusal {
        try {
            return versions.arguments(operation, tool);
        } catch (AttemptRefused e) {
            throw new Refusal(FailureClass.UNSUPPORTED, "Its stored arguments cannot be read here.");
        }
    }
}
