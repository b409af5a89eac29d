package dev.belay.internal.command;

import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.HistoryEntry;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.internal.Pseudonyms;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.attempt.AttemptResult;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.execution.AttemptEvents;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.Completions;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.internal.tracing.Trace;
import dev.belay.spi.ExceptionLog;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settles accepted operations with what their services report, such as by a webhook. Thread-safe. */
public final class ServiceReports {
    private static final Logger LOG = LoggerFactory.getLogger(ServiceReports.class);

    private final Ledger ledger;
    private final ToolRegistry tools;
    private final ToolVersions versions;
    private final Completions completions;
    private final OperationStore store;
    private final OperationViews views;
    private final StoredValues values;
    private final Trace trace;

    public ServiceReports(
            Ledger ledger,
            ToolRegistry tools,
            ToolVersions versions,
            Completions completions,
            OperationStore store,
            OperationViews views,
            StoredValues values,
            Trace trace) {
        this.ledger = ledger;
        this.tools = tools;
        this.versions = versions;
        this.completions = completions;
        this.store = store;
        this.views = views;
        this.values = values;
        this.trace = trace;
    }

    Outcome complete(String name, String reference, @Nullable Object result) {
        String storedName = storedName(name);
        // A handler may still use the name that the tool had before a rename.
        RegisteredTool tool = tools.sideEffects().values().stream()
                .filter(each -> versions.storedName(each.name()).equals(storedName))
                .findAny()
                .orElse(null);
        // Only the tool's own declarations say which parts of a result are sensitive.
        AttemptResult.Returned returned = tool == null
                ? AttemptResult.Returned.valid(null, null)
                : tool.accept(ofResultType(result, tool), trace);
        return completions
                .reportSuccess(storedName, reference, returned.output())
                .flatMap(store::find)
                .map(operation -> {
                    OperationEvent completed = new OperationEvent.Completed(AttemptEvents.success(
                            Pseudonyms.isErased(operation.intent().caller())
                                    ? AttemptResult.Returned.valid(null, null)
                                    : returned,
                            operation.id(),
                            values,
                            null));
                    StoredOperation after = store.update(
                            operation,
                            current -> List.of(
                                    contradicts(current, returned.output())
                                            ? new OperationEvent.Contradicted()
                                            : completed));
                    Caller caller = operation.intent().caller();
                    return (operation.state() == OperationState.SUCCEEDED
                                    ? views.foundBy(caller, after)
                                    : views.shownTo(caller, after))
                            .build();
                })
                .orElseGet(() -> keptForLater(name));
    }

    Outcome fail(String name, String reference, String message) {
        return completions
                .reportFailure(storedName(name), reference, message)
                .flatMap(store::find)
                .map(operation -> historyHas(operation, HistoryEntry.Kind.CONTRADICTED)
                        ? operation
                        : store.update(
                                operation,
                                new OperationEvent.CompletionFailed(
                                        values.sealOrDrop(completions.shown(message, operation), operation.id()))))
                .map(after -> views.shownTo(after.intent().caller(), after).build())
                .orElseGet(() -> keptForLater(name));
    }

    /** A webhook's handler often has only the result's JSON. */
    private static @Nullable Object ofResultType(@Nullable Object result, RegisteredTool tool) {
        if (result instanceof String json
                && !TypeFactory.rawClass(tool.definition().resultType()).isInstance(json)) {
            try {
                return tool.binder().readResult(json);
            } catch (InvalidValue e) {
                ExceptionLog.warn(
                        LOG,
                        "A result of " + tool.name() + " is not of its type, so its success is recorded without it",
                        e);
                return null;
            }
        }
        return result;
    }

    /** A reconciler may word the same result differently, so only two reports of the service's are compared. */
    private boolean contradicts(StoredOperation operation, @Nullable String output) {
        String stored = values.open(operation.payload().output(), operation.id());
        return stored != null
                && output != null
                && !stored.equals(output)
                && historyHas(operation, HistoryEntry.Kind.COMPLETED)
                && !historyHas(operation, HistoryEntry.Kind.CONTRADICTED);
    }

    private boolean historyHas(StoredOperation operation, HistoryEntry.Kind step) {
        return ledger.history(operation.id()).stream().anyMatch(entry -> entry.kind() == step);
    }

    /** A misspelt name would otherwise make every report wait for an operation that never comes. */
    private String storedName(String tool) {
        String stored = versions.storedName(tool);
        if (!tools.sideEffects().containsKey(tool) && !ledger.declaredTimings().containsKey(stored)) {
            throw new IllegalArgumentException("'" + tool + "' is no side effect of this ledger. This process has "
                    + tools.sideEffects().keySet() + ".");
        }
        return stored;
    }

    private static Outcome keptForLater(String tool) {
        LOG.info("No operation of {} has a report's reference yet, so the report is kept", tool);
        return Outcome.builder(Outcome.Status.IN_PROGRESS, Effect.UNKNOWN)
                .tool(tool)
                .message(
                        "No operation has this reference yet. The report is kept, and settles the one that is accepted under it.")
                .build();
    }
}
