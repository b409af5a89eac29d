package dev.belay.internal.command;

import dev.belay.Activity;
import dev.belay.Backlog;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Erasure;
import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.Page;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.PendingWork;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.retention.Eraser;
import dev.belay.internal.retention.Purger;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.store.PendingReports;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The operators' API: it checks their input, answers their questions from the ledger, and passes their decisions on. */
public final class LedgerOperations implements Operations {
    private static final int LONGEST_NAME = 256;
    private static final int LONGEST_REASON = 4000;

    private final Ledger ledger;
    private final OperationViews views;
    private final ToolVersions versions;
    private final OperatorActions actions;
    private final Purger purger;
    private final Eraser eraser;
    private final ServiceReports services;
    private final PendingReports reports;
    private final Runnable recoveryPass;
    private final ActionConditions conditions;

    public LedgerOperations(
            Ledger ledger,
            OperationViews views,
            ToolVersions versions,
            OperatorActions actions,
            Purger purger,
            Eraser eraser,
            ServiceReports services,
            PendingReports reports,
            Runnable recoveryPass,
            ActionConditions conditions) {
        this.ledger = ledger;
        this.views = views;
        this.versions = versions;
        this.actions = actions;
        this.purger = purger;
        this.eraser = eraser;
        this.services = services;
        this.reports = reports;
        this.recoveryPass = recoveryPass;
        this.conditions = conditions;
    }

    @Override
    public Operations ifUnchanged(int revision) {
        return with(new ActionConditions(revision, conditions.despite(), null));
    }

    @Override
    public Operations despite(String otherOperationId) {
        return with(new ActionConditions(conditions.revision(), otherOperationId.strip(), null));
    }

    private Operations with(ActionConditions conditions) {
        return new LedgerOperations(
                ledger, views, versions, actions, purger, eraser, services, reports, recoveryPass, conditions);
    }

    @Override
    public Optional<Operation> get(String id) {
        reports.write();
        return ledger.get(id).filter(operation -> !operation.tombstone()).map(views::forOperator);
    }

    @Override
    public List<Operation> list(OperationState state) {
        OperationQuery query = OperationQuery.all().withStates(state).withLimit(1000);
        Page<Operation> page = list(query);
        List<Operation> all = new ArrayList<>(page.items());
        while (page.next().isPresent()) {
            page = list(query.withAfter(page.next().get()));
            all.addAll(page.items());
        }
        return List.copyOf(all);
    }

    @Override
    public Page<Operation> list(OperationQuery query) {
        reports.write();
        Page<StoredOperation> page = ledger.list(
                query.tool().map(versions::storedName).map(query::withTool).orElse(query));
        return new Page<>(page.items().stream().map(views::forOperator).toList(), page.next());
    }

    @Override
    public List<HistoryEntry> history(String id) {
        return ledger.history(id);
    }

    @Override
    public Outcome approve(String id, String by) {
        return actions.approve(id, name(by), conditions);
    }

    @Override
    public Outcome approve(String id, String by, String editedArguments) {
        return actions.approveEdited(id, name(by), editedArguments, conditions);
    }

    @Override
    public List<Operation> related(String id) {
        return actions.related(id);
    }

    @Override
    public Outcome reject(String id, String by, String message) {
        return actions.reject(id, name(by), required(LONGEST_REASON, "message", message), conditions);
    }

    @Override
    public Outcome decline(String id, String by, String reason) {
        return actions.act(
                id, new OperationEvent.Declined(name(by), atMost(LONGEST_REASON, "reason", reason), null), conditions);
    }

    @Override
    public Outcome withdraw(String id, String by) {
        return actions.act(id, new OperationEvent.Withdrawn(name(by), ""), conditions);
    }

    @Override
    public Outcome resolve(String id, Effect effect, String by, String reason) {
        OperationEvent resolved =
                new OperationEvent.Resolved(effect, name(by), required(LONGEST_REASON, "reason", reason));
        if (effect != Effect.APPLIED && effect != Effect.NOT_APPLIED) {
            throw new IllegalArgumentException("An operation is resolved as APPLIED or NOT_APPLIED, not as " + effect);
        }
        return actions.act(id, resolved, conditions);
    }

    @Override
    public Outcome reconcile(String id, String by) {
        return actions.act(
                id, new OperationEvent.WorkRequested(PendingWork.Request.RECONCILE, name(by), ""), conditions);
    }

    @Override
    public Outcome retry(String id, String by) {
        return actions.retry(id, name(by), conditions);
    }

    @Override
    public Outcome undo(String id, String by) {
        reports.write();
        return actions.undo(id, name(by), conditions);
    }

    @Override
    public Outcome complete(String tool, String reference, @Nullable Object result) {
        return services.complete(tool, reference, result);
    }

    @Override
    public Outcome fail(String tool, String reference, String message) {
        return services.fail(tool, reference, message);
    }

    @Override
    public Instant now() {
        return ledger.now();
    }

    @Override
    public Backlog backlog(@Nullable String tenant) {
        return ledger.backlog(tenant);
    }

    @Override
    public List<Activity> activity(@Nullable String tenant, Duration period, Duration step) {
        if (step.toMillis() <= 0 || period.compareTo(step) < 0 || period.dividedBy(step) > 1000) {
            throw new IllegalArgumentException(
                    "The period must be from 1 to 1000 steps, and a step at least a millisecond");
        }
        return ledger.activity(tenant, ledger.now().minus(period), step);
    }

    @Override
    public long purge() {
        reports.write();
        return purger.purge();
    }

    @Override
    public long purge(Duration olderThan) {
        reports.write();
        return purger.purge(olderThan);
    }

    @Override
    public Erasure erase(Caller person, String by) {
        reports.write();
        return eraser.erase(person, name(by));
    }

    @Override
    public void recover() {
        recoveryPass.run();
    }

    private static String name(String by) {
        return required(LONGEST_NAME, "operator's name", by);
    }

    private static String required(int longest, String what, String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("The " + what + " is kept with the operation, and must not be blank");
        }
        return atMost(longest, what, text);
    }

    private static String atMost(int longest, String what, String text) {
        if (text.length() > longest) {
            throw new IllegalArgumentException("The " + what + " may have at most " + longest + " characters");
        }
        return text;
    }
}
