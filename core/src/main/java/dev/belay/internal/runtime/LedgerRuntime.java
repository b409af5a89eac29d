package dev.belay.internal.runtime;

import dev.belay.BackgroundHealth;
import dev.belay.LedgerException;
import dev.belay.Operations;
import dev.belay.Timing;
import dev.belay.internal.attempt.AttemptRunner;
import dev.belay.internal.cap.Caps;
import dev.belay.internal.command.ActionConditions;
import dev.belay.internal.command.DecisionChecks;
import dev.belay.internal.command.LedgerOperations;
import dev.belay.internal.command.OperatorActions;
import dev.belay.internal.command.RevisedRequests;
import dev.belay.internal.command.ServiceReports;
import dev.belay.internal.command.Undos;
import dev.belay.internal.command.UserConfirmations;
import dev.belay.internal.concurrent.BackgroundJob;
import dev.belay.internal.concurrent.SystemTime;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.execution.Approvals;
import dev.belay.internal.execution.DueWork;
import dev.belay.internal.execution.NewOperations;
import dev.belay.internal.execution.OperationExecutor;
import dev.belay.internal.execution.Reconciler;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.internal.recovery.CallbackRunner;
import dev.belay.internal.recovery.DeadLetters;
import dev.belay.internal.recovery.Recovery;
import dev.belay.internal.recovery.SettlementCallbacks;
import dev.belay.internal.release.ReleaseCheck;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.retention.Eraser;
import dev.belay.internal.retention.Purger;
import dev.belay.internal.settings.Settings;
import dev.belay.internal.store.Actions;
import dev.belay.internal.store.Completions;
import dev.belay.internal.store.DeclaredTimings;
import dev.belay.internal.store.DelayedWrites;
import dev.belay.internal.store.Fingerprints;
import dev.belay.internal.store.LaterSteps;
import dev.belay.internal.store.Leases;
import dev.belay.internal.store.LedgerClock;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.store.PendingReports;
import dev.belay.internal.store.PossibleRedos;
import dev.belay.internal.task.ControlTools;
import dev.belay.internal.task.OperationLookup;
import dev.belay.internal.task.SideEffects;
import dev.belay.internal.task.TaskReports;
import dev.belay.internal.task.TaskUndos;
import dev.belay.internal.task.UndoLinks;
import dev.belay.internal.task.UserAnswers;
import dev.belay.internal.tool.ToolAccess;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.internal.tracing.ArgumentHashes;
import dev.belay.internal.tracing.Trace;
import dev.belay.internal.transaction.TransactionTable;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Wires the parts that exist only where there is a ledger, and runs their background work. Only {@link Engine} knows it. */
final class LedgerRuntime {
    private static final Duration LONGEST_RECOVERY_PAUSE = Duration.ofSeconds(20);
    private static final Duration UPKEEP_INTERVAL = Duration.ofMinutes(1);
    private static final Duration PURGE_INTERVAL = Duration.ofHours(1);

    final SideEffects sideEffects;
    final ControlTools controlTools;
    final TaskReports reports;
    final Operations operations;
    final UserConfirmations confirmations;
    final TaskUndos undos;

    /** Null unless some tool asks its user to confirm, so that no other turn pays for the read. */
    final @Nullable UserAnswers answers;

    private final DelayedWrites delayed;
    private final PendingReports pendingReports;

    /** These go on until the last call has ended. */
    private final List<BackgroundJob> workerJobs;

    private final List<BackgroundJob> recoveryJobs = new ArrayList<>();

    LedgerRuntime(
            Settings settings,
            Ledger ledger,
            ToolRegistry tools,
            @Nullable TransactionTable transactions,
            AttemptRunner runner,
            ToolAccess access,
            Trace trace,
            ArgumentHashes hashes,
            TimeSource time,
            RandomGenerator random,
            Executor threads,
            BooleanSupplier closing) {
        ToolTimings own = settings.timings();
        LedgerClock clock = new LedgerClock(ledger, time);
        StoredValues values = new StoredValues(settings.cipher);
        // The earlier release's timings say how long its operations count, so they are used before this one's replace
        // them.
        DeclaredTimings earlier = new DeclaredTimings(ledger, own, Map.of());
        ToolVersions versions = ReleaseCheck.run(
                ledger,
                operation -> Fingerprints.preventsDuplicates(operation, earlier, ledger, clock),
                values,
                settings,
                tools);
        DeclaredTimings timings = new DeclaredTimings(ledger, own, versions.timings(own));
        Leases leases = new Leases(ledger, clock, own.get(Timing.LEASE));
        Completions completions = new Completions(ledger.completions(), values, versions);
        OperationStore store = new OperationStore(ledger, clock, timings, versions, leases, completions, random, trace);
        Actions actions = new Actions(tools, values, versions, settings.onSettled != null);
        OperationViews views = new OperationViews(clock, values, versions, timings, actions);
        NewOperations newOperations = new NewOperations(values, actions, settings.defaultOwner);
        Fingerprints fingerprints = new Fingerprints(ledger, clock, values, versions, timings);
        PossibleRedos redos = new PossibleRedos(ledger, clock, actions);
        delayed = new DelayedWrites(store, leases, threads);
        // An injected clock stands still until a test moves it, so a mark that waited for it would never be written.
        Duration usualDelay = time instanceof SystemTime ? PendingReports.USUAL_DELAY : Duration.ZERO;
        pendingReports =
                new PendingReports(ledger, time, threads, Objects.requireNonNullElse(settings.reportDelay, usualDelay));

        Caps caps = new Caps(settings.caps, tools, ledger, store, values, versions, views, closing);

        LaterSteps laterSteps = new LaterSteps(ledger, store, actions);
        Reconciler reconciler = new Reconciler(runner, store, values, versions, delayed);
        Approvals approvals = new Approvals(settings.approver, runner, store, versions, views, values, redos);
        OperationExecutor executor = new OperationExecutor(
                runner,
                access,
                store,
                values,
                versions,
                views,
                leases,
                delayed,
                reconciler,
                approvals,
                caps,
                completions);
        sideEffects = new SideEffects(
                access,
                fingerprints,
                versions,
                actions,
                new OperationLookup(ledger, store, delayed, pendingReports, redos, actions),
                newOperations,
                new UndoLinks(ledger, tools, versions, actions, fingerprints),
                laterSteps,
                store,
                views,
                reconciler,
                executor,
                own);
        controlTools =
                new ControlTools(tools, runner, access, store, delayed, versions, views, reconciler, sideEffects);
        reports = new TaskReports(ledger, tools, store, views, actions, pendingReports, time);

        DueWork dueWork =
                new DueWork(runner, store, views, versions, reconciler, approvals, executor, laterSteps, trace);
        CallbackRunner callbacks = new CallbackRunner(runner, trace, time);
        Recovery recovery = new Recovery(
                ledger,
                store,
                versions,
                dueWork,
                new DeadLetters(settings.deadLetters, callbacks, ledger, store, versions, hashes),
                new SettlementCallbacks(settings.onSettled, callbacks, store, views),
                own,
                threads,
                closing);
        Purger purger = new Purger(ledger, timings, fingerprints, caps::upkeep, transactions, closing);
        Undos undoing =
                new Undos(ledger, store, views, versions, actions, fingerprints, newOperations, dueWork, laterSteps);
        undos = new TaskUndos(undoing, actions, tools);
        OperatorActions decisions = new OperatorActions(
                store,
                views,
                versions,
                dueWork,
                redos,
                new DecisionChecks(store, views, versions, redos),
                new RevisedRequests(ledger, store, versions, fingerprints, newOperations, caps, redos),
                undoing,
                values);
        confirmations = new UserConfirmations(ledger, store, views, decisions);
        answers = tools.sideEffects().values().stream()
                        .anyMatch(tool -> tool.effect().confirm())
                ? new UserAnswers(confirmations, store, versions, reports)
                : null;
        operations = new LedgerOperations(
                ledger,
                views,
                versions,
                decisions,
                purger,
                new Eraser(ledger, views, caps::catchUp, transactions),
                new ServiceReports(ledger, tools, versions, completions, store, views, values, trace),
                pendingReports,
                () -> {
                    pendingReports.write();
                    delayed.writeAll();
                    recovery.runPass();
                    fingerprints.upkeep();
                    caps.upkeep();
                },
                ActionConditions.NONE);

        BackgroundJob.Factory jobs = new BackgroundJob.Factory(time, threads, random);
        Duration renewal = own.get(Timing.LEASE).dividedBy(3);
        workerJobs = List.of(
                jobs.every(renewal, "Renewing leases", leases::renew),
                jobs.every(renewal, "Writing delayed results", this::writeDelayed));
        if (settings.backgroundRecovery) {
            recoveryJobs.add(jobs.create(
                    "Recovery",
                    recovery::startPass,
                    Duration.ZERO,
                    own.get(Timing.RECOVERY_INTERVAL),
                    LONGEST_RECOVERY_PAUSE));
        }
        // A process that only looks at the ledger removes nothing unasked.
        if (settings.backgroundRecovery && !tools.sideEffects().isEmpty()) {
            recoveryJobs.add(jobs.every(UPKEEP_INTERVAL, "Protecting fingerprints", fingerprints::upkeep));
            recoveryJobs.add(jobs.every(UPKEEP_INTERVAL, "Keeping caps", caps::upkeep));
            recoveryJobs.add(jobs.create(
                    "Retention", purger::purge, own.get(Timing.REVIEW_AFTER), PURGE_INTERVAL, PURGE_INTERVAL));
        }
    }

    private void writeDelayed() {
        int left = delayed.writeAll();
        pendingReports.write();
        if (answers != null) {
            answers.catchUp();
        }
        if (left > 0) {
            throw new LedgerException("The results of " + left + " operations could not be written", null);
        }
    }

    void start() {
        jobs().forEach(BackgroundJob::start);
    }

    List<BackgroundHealth> health() {
        return jobs().map(BackgroundJob::health).toList();
    }

    private Stream<BackgroundJob> jobs() {
        return Stream.concat(workerJobs.stream(), recoveryJobs.stream());
    }

    /** Whether no run or abandoned attempt is outstanding. */
    boolean isIdle() {
        return delayed.onlyQueuedWritesRemain();
    }

    void stopRecovery() {
        recoveryJobs.forEach(BackgroundJob::stop);
    }

    void stop() {
        jobs().forEach(BackgroundJob::stop);
        delayed.writeLast();
        pendingReports.write();
    }
}
