package dev.belay.internal.recovery;

import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.EditedArguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.attempt.AttemptRefused;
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
import dev.belay.internal.store.Fingerprints;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.ToolVersions;
import dev.belay.internal.tool.RegisteredTool;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts an operation with an approver's arguments in place of the one that was asked for. Thread-safe. */
public final class Edits {
    private final Ledger ledger;
    private final OperationStore store;
    private final ToolVersions versions;
    private final Fingerprints fingerprints;
    private final NewOperations newOperations;

    /** Why an edit was not made, in words for the approver. */
    static final class Refusal extends Exception {
        private static final long serialVersionUID = 1L;

        final FailureClass failureClass;

        Refusal(FailureClass failureClass, @Nullable String why) {
            super(why);
            this.failureClass = failureClass;
        }
    }

    public Edits(
            Ledger ledger,
            OperationStore store,
            ToolVersions versions,
            Fingerprints fingerprints,
            NewOperations newOperations) {
        this.ledger = ledger;
        this.store = store;
        this.versions = versions;
        this.fingerprints = fingerprints;
        this.newOperations = newOperations;
    }

    /**
     * Records both changes together. The new operation has the editor's approval and no other, and the user is asked afresh.
     *
     * @param conversation the conversation's guard, as it was before the original was checked
     * @return the new operation; empty if the ledger has changed meanwhile
     */
    Optional<StoredOperation> replace(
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
        Arguments arguments = bind(original, tool, json);
        CallIdentity call = fingerprints.asStored(
                fingerprints.identify(tool, arguments, asked.caller()), tool, arguments, asked.caller());
        Consent consent = original.consent();
        if (call.isEqualTo(original)) {
            throw new Refusal(
                    FailureClass.INVALID_INPUT, "These are the arguments that it has. Approve it without an edit.");
        }
        LookupResult found = ledger.read(
                new Lookup(asked.scope(), Lookup.NO_TASK, call.fingerprint(), call.keyHash(), call.unnamedKey()));
        if (!found.guards().get(0).equals(conversation)) {
            return Optional.empty();
        }
        Optional<StoredOperation> same = found.operations().stream()
                .filter(other -> !other.id().equals(original.id()) && other.state() != OperationState.FAILED)
                .filter(other -> holdsKey(other, call.keyHash())
                        || (call.isEqualTo(other) && other.reporting().reportedAt() == null))
                .findFirst();
        if (same.isPresent()) {
            throw new Refusal(
                    FailureClass.CONFLICT,
                    "With these arguments it would be operation " + same.get().id() + ", which is "
                            + same.get().state() + ".");
        }

        NewOperations.Source source = new NewOperations.Source(
                asked.caller(), asked.scope(), found.nextSequence(), "edit of " + original.id(), null, asked.trace());
        StoredOperation edited = newOperations.create(tool, call, arguments, source, store.now());
        List<OperationEvent> events = List.of(
                new OperationEvent.ApprovalRequested(
                        null,
                        consent.user() != Consent.User.NOT_NEEDED
                                || tool.effect().confirm(),
                        true,
                        false),
                new OperationEvent.PeopleRequired(consent.people()),
                new OperationEvent.Edited(approval.by(), original.id()),
                approval);
        return store.commit(
                found.guards(),
                List.of(
                        new OperationStore.Update(edited, events),
                        new OperationStore.Update(
                                original, List.of(new OperationEvent.Replaced(edited.id(), approval.by())))));
    }

    private Arguments bind(StoredOperation original, RegisteredTool tool, String json) throws Refusal {
        try {
            return EditedArguments.bind(json, versions.arguments(original, tool), tool.binder());
        } catch (InvalidValue e) {
            throw new Refusal(FailureClass.INVALID_INPUT, e.getMessage());
        } catch (AttemptRefused e) {
            throw new Refusal(FailureClass.UNSUPPORTED, "Its stored arguments cannot be read here.");
        }
    }

    /** The operation that now has this one's key, if it has one. */
    Optional<StoredOperation> holderOfKey(Intent intent) {
        String key = intent.key() == null ? null : intent.key().hash();
        return ledger
                .read(new Lookup(intent.scope(), Lookup.NO_TASK, intent.fingerprint(), key, null))
                .operations()
                .stream()
                .filter(other -> other.state() != OperationState.FAILED && holdsKey(other, key))
                .findFirst();
    }

    private static boolean holdsKey(StoredOperation operation, @Nullable String key) {
        return key != null && key.equals(CallIdentity.of(operation).keyHash());
    }
}
