package dev.belay.internal.command;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.NextAction;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.json.Secrets;
import dev.belay.internal.attempt.TaskScope;
import dev.belay.internal.execution.DueWork;
import dev.belay.internal.execution.NewOperations;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.LookupResult;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.Outcomes;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.CallIdentity;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.Actions;
import dev.belay.internal.store.Fingerprints;
import dev.belay.internal.store.LaterSteps;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.spi.Invocation;
import dev.belay.spi.ToolParameter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Undoes operations for a task or an operator. The undos of all the steps are recorded in one commit before any is run, so that
 * recovery finishes them after a crash. Thread-safe.
 */
public final class Undos {
    private final Ledger ledger;
    private final OperationStore store;
    private final OperationViews views;
    private final ToolVersions versions;
    private final Actions actions;
    private final Fingerprints fingerprints;
    private final NewOperations newOperations;
    private final DueWork dueWork;
    private final LaterSteps laterSteps;

    /**
     * What came of asking for one operation to be undone.
     *
     * @param undo null if none could be recorded; the outcome then says why
     */
    public record Step(StoredOperation original, @Nullable StoredOperation undo, Outcome outcome) {}

    public Undos(
            Ledger ledger,
            OperationStore store,
            OperationViews views,
            ToolVersions versions,
            Actions actions,
            Fingerprints fingerprints,
            NewOperations newOperations,
            DueWork dueWork,
            LaterSteps laterSteps) {
        this.ledger = ledger;
        this.store = store;
        this.views = views;
        this.versions = versions;
        this.actions = actions;
        this.fingerprints = fingerprints;
        this.newOperations = newOperations;
        this.dueWork = dueWork;
        this.laterSteps = laterSteps;
    }

    /**
     * Undoes those of a task's operations that may stand and have an undo. Those that have yet to run are withdrawn, and each doubt
     * gets one more chance to be settled.
     *
     * @param ids last first
     */
    public List<Step> undoSteps(List<String> ids, TaskScope task) {
        List<String> toUndo = new ArrayList<>();
        for (StoredOperation step : ids.stream()
                .flatMap(id -> findAsEdited(id).stream())
                .filter(step -> step.intent().undo() == null)
                .toList()) {
            RegisteredTool tool = versions.toolOf(step);
            StoredOperation current = store.update(step, new OperationEvent.Withdrawn(null, "Its task was undone"));
            if (tool != null && current.awaitsFinding()) {
                // As recovery would, and not in the task's name: the task is not handed this result, so onSettled must
                // be.
                current = dueWork.perform(tool, current, null).operation();
            }
            if (current.effect() != Effect.NOT_APPLIED && versions.undoOf(current) != null) {
                toUndo.add(current.id());
            }
        }
        // The task may have met both a request and its edited version.
        return undo(toUndo.stream().distinct().toList(), null, task);
    }

    /** The operation, or the one that an approver's edit has put in its place. */
    private Optional<StoredOperation> findAsEdited(String id) {
        Optional<StoredOperation> found = store.find(id);
        return found.map(StoredOperation::editedVersionId)
                .flatMap(this::findAsEdited)
                .or(() -> found);
    }

    /** The operator's name is null if the operations' own conversation asks. */
    List<Step> undo(List<String> ids, @Nullable String operator, @Nullable TaskScope task) {
        Optional<List<Step>> recorded;
        do {
            recorded =
                    record(ids.stream().flatMap(id -> store.find(id).stream()).toList(), operator, task);
        } while (recorded.isEmpty());
        return recorded.get().stream().map(step -> run(step, task)).toList();
    }

    /** Returns nothing if another writer got there first. */
    private Optional<List<Step>> record(
            List<StoredOperation> originals, @Nullable String operator, @Nullable TaskScope task) {
        List<Step> steps = new ArrayList<>();
        Map<String, Guard> guards = new LinkedHashMap<>();
        List<OperationStore.Update> updates = new ArrayList<>();
        String previous = null;
        for (StoredOperation original : originals) {
            Intent.Undo link = new Intent.Undo(original.id(), previous, operator != null);
            Step step = plan(original, link, task, guards);
            steps.add(step);
            StoredOperation undo = step.undo();
            if (undo != null && (needsRequest(undo) || isChangedBy(link, undo))) {
                updates.add(new OperationStore.Update(
                        undo,
                        List.of(new OperationEvent.UndoRequested(operator, link), new OperationEvent.WorkTakenOn())));
            }
            previous = undo == null ? previous : undo.id();
        }
        return updates.isEmpty()
                        || store.commit(List.copyOf(guards.values()), updates).isPresent()
                ? Optional.of(steps)
                : Optional.empty();
    }

    /** Whether the undo is new or was put off, so that it runs only if it is asked for now. */
    private static boolean needsRequest(StoredOperation undo) {
        return undo.state() == OperationState.DEFERRED && !undo.mayRunAnyMoment();
    }

    /** Whether this request changes whose a waiting undo is, or which other undo it waits for. */
    private static boolean isChangedBy(Intent.Undo request, StoredOperation undo) {
        Intent.Undo link = undo.intent().undo();
        return link != null
                && undo.isWaitingToRun()
                && !link.askedAgain(request).equals(link);
    }

    /** Finds an operation's undo, or makes one that is not stored yet. If that is to be requested, adds its guards. */
    private Step plan(StoredOperation original, Intent.Undo link, @Nullable TaskScope task, Map<String, Guard> guards) {
        RegisteredTool tool = versions.undoOf(original);
        if (tool == null) {
            return refused(original, "Its tool has no @Undoes method in this process.");
        }
        CallIdentity identity = fingerprints.identifyUndo(tool, original);
        Intent asked = original.intent();
        LookupResult found =
                ledger.read(Lookup.forAnyTask(asked.scope(), identity.fingerprint(), identity.keyHash(), null));
        Optional<Step> earlier = found.operations().stream()
                .filter(other -> identity.isEqualTo(other) && other.state() != OperationState.FAILED)
                .findFirst()
                .map(undo -> new Step(
                        original, undo, views.foundBy(asked.caller(), undo).build()));
        if (earlier.map(Step::undo).filter(undo -> !needsRequest(undo)).isPresent()) {
            return earlier.get();
        }
        Optional<StoredOperation> doubt = laterSteps.doubtBeforeUndoing(original, found);
        if (doubt.isPresent()) {
            return new Step(original, null, blockedBy(doubt.get(), tool.name()).build());
        }
        Step step = earlier.orElseGet(() -> create(tool, identity, original, link, task, found.nextSequence()));
        if (step.undo() != null) {
            laterSteps.withdraw(original);
            found.guards().forEach(guard -> guards.putIfAbsent(guard.name(), guard));
        }
        return step;
    }

    /** Refuses to let an undo that has waited run, if a doubt has arisen meanwhile. Empty for any other operation. */
    Optional<Outcome> blockedByDoubt(StoredOperation waiting) {
        return laterSteps
                .doubtBeforeRunning(waiting)
                .map(doubt -> blockedBy(doubt, versions.nameOf(waiting))
                        .operationId(waiting.id())
                        .build());
    }

    private static Outcome.Builder blockedBy(StoredOperation doubt, String undoTool) {
        return Outcomes.blocked(undoTool, BlockRule.DOUBT_BEFORE_UNDO, doubt.id(), null)
                .message("Operation " + doubt.id() + " must be settled first, since it may have been applied.");
    }

    private Step create(
            RegisteredTool tool,
            CallIdentity identity,
            StoredOperation original,
            Intent.Undo link,
            @Nullable TaskScope task,
            long sequence) {
        if (original.state() != OperationState.SUCCEEDED) {
            return refused(
                    original, "Only a succeeded operation can be undone, and this one is " + original.state() + ".");
        }
        Arguments arguments = argumentsFor(tool, original);
        if (arguments == null) {
            return refused(original, "Its stored arguments are erased, or do not fit " + tool.name() + ".");
        }
        Intent asked = original.intent();
        NewOperations.Source source = new NewOperations.Source(
                asked.caller(),
                asked.scope(),
                sequence,
                (task == null ? "" : task.id()) + "/undo",
                null,
                link,
                asked.trace());
        StoredOperation undo = newOperations.create(tool, identity, arguments, source, store.now());
        return new Step(original, undo, views.statusOf(undo).build());
    }

    /** Those of the original's arguments that the undo takes; null if they cannot be had. */
    private @Nullable Arguments argumentsFor(RegisteredTool undo, StoredOperation original) {
        String stored = actions.presentArguments(original);
        try {
            if (stored == null || !(Json.read(stored) instanceof ObjectNode all)) {
                return null;
            }
            String taken = Json.write(all.retain(namesTakenBy(undo)));
            boolean erased = original.payload().shownArguments() != null && taken.contains(Secrets.MASK);
            return erased
                    ? null
                    : undo.binder()
                            .bindRevised(
                                    taken,
                                    new Invocation(original.intent().caller().conversationId(), null));
        } catch (InvalidValue | JsonProcessingException e) {
            return null;
        }
    }

    /** An undo that takes raw JSON has no parameter for each argument, so its schema names them. */
    private static List<String> namesTakenBy(RegisteredTool undo) throws JsonProcessingException {
        List<String> names = new ArrayList<>();
        for (ToolParameter parameter : undo.definition().parameters()) {
            if (parameter.source() == ToolParameter.Source.ARGUMENT) {
                names.add(parameter.name());
            } else if (parameter.source() == ToolParameter.Source.ALL_ARGUMENTS) {
                Json.read(undo.definition().schema())
                        .path("properties")
                        .forEachEntry((name, schema) -> names.add(name));
            }
        }
        return names;
    }

    private Step run(Step step, @Nullable TaskScope task) {
        StoredOperation undo = step.undo();
        if (undo == null || undo.state().isSettled()) {
            return step;
        }
        DueWork.Done done =
                dueWork.perform(Objects.requireNonNull(versions.undoOf(step.original())), store.reread(undo), task);
        return new Step(step.original(), done.operation(), done.outcome());
    }

    private Step refused(StoredOperation original, String why) {
        return new Step(
                original,
                null,
                Outcomes.blocked(versions.nameOf(original), BlockRule.NOT_ALLOWED, original.id(), original.effect())
                        .nextAction(NextAction.STOP)
                        .message(why)
                        .build());
    }
}
