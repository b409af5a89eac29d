package dev.belay.internal.runtime;

import dev.belay.Activity;
import dev.belay.Backlog;
import dev.belay.Effect;
import dev.belay.HistoryEntry;
import dev.belay.NextAction;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Outcome;
import dev.belay.Page;
import dev.belay.internal.ledger.Agenda;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.StoredOperation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Records an operator's decision, and then carries it out here if this process has the tool. */
final class OperatorDesk implements Operations {
    private static final int LONGEST_NAME = 256;
    private static final int LONGEST_REASON = 4000;

    private final Engine engine;
    private final Durable durable;
    private final @Nullable Integer expectedRevision;
    private final @Nullable String overruled;

    OperatorDesk(Engine engine, Durable durable, @Nullable Integer expectedRevision, @Nullable String overruled) {
        this.overruled = overruled;
        this.engine = engine;
        this.durable = durable;
        this.expectedRevision = expectedRevision;
    }

    @Override
    public Optional<Operation> get(String id) {
        return durable.ledger
                .get(id)
                .filter(operation -> !operation.tombstone())
                .map(durable.views::operation);
    }

    @Override
    public List<Operation> list(OperationState state) {
        List<Operation> all = new ArrayList<>();
        OperationQuery query = OperationQuery.all().withStates(state).withLimit(1000);
        Page<Operation> page = list(query);
        all.addAll(page.items());
        while (page.next().isPresent()) {
            page = list(query.withAfter(page.next().get()));
            all.addAll(page.items());
        }
        return List.copyOf(all);
    }

    @Override
    public Page<Operation> list(OperationQuery query) {
        Page<StoredOperation> page = durable.ledger.list(query);
        return new Page<>(page.items().stream().map(durable.views::operation).toList(), page.next());
    }

    @Override
    public List<HistoryEntry> history(String id) {
        return durable.ledger.history(id);
    }

    @Override
    public Outcome approve(String id, String by) {
        requireName(by);
        return act(id, draft -> {
            if (draft.state() != OperationState.AWAITING_APPROVAL
                    || draft.base().decision() != null) {
                // Someone else got there first, or it is too late: the answer is where it stands.
                return durable.views
                        .foundBy(draft.base().intent().caller(), draft.base())
                        .message("It is no longer waiting for a decision.");
            }
            if (durable.views.operation(draft.base()).arguments().isEmpty()) {
                return refused(
                        draft.base(),
                        "Its arguments are encrypted, and this process cannot show them. Approve it where the application's"
                                + " cipher is, such as in its own console.");
            }
            return unlessRedone(draft, detail -> draft.grant(by, detail));
        });
    }

    @Override
    public Outcome decline(String id, String by, String reason) {
        requireName(by);
        requireShort("reason", reason, LONGEST_REASON);
        return act(id, draft -> {
            if (draft.state() != OperationState.AWAITING_APPROVAL) {
                return wrongState(draft, "one that awaits approval can be declined");
            }
            draft.decline(by, reason);
            return null;
        });
    }

    @Override
    public Outcome withdraw(String id, String by) {
        requireName(by);
        return act(id, draft -> {
            if (!Draft.isWithdrawable(draft.state())) {
                return wrongState(draft, "one that awaits approval or is deferred can be withdrawn");
            }
            draft.withdraw(by, "");
            return null;
        });
    }

    @Override
    public Outcome resolve(String id, Effect effect, String by, String reason) {
        requireName(by);
        requireText("reason", reason, LONGEST_REASON);
        if (effect != Effect.APPLIED && effect != Effect.NOT_APPLIED) {
            throw new IllegalArgumentException("An operation is resolved as APPLIED or NOT_APPLIED, not as " + effect);
        }
        return act(id, draft -> {
            if (!draft.state().isInDoubt()) {
                return wrongState(draft, "one in doubt can be resolved");
            }
            draft.resolve(effect, by, reason);
            return null;
        });
    }

    @Override
    public Outcome reconcile(String id, String by) {
        requireName(by);
        return act(id, draft -> {
            if (!draft.state().isInDoubt()) {
                return wrongState(draft, "one in doubt can be reconciled");
            }
            if (!isReconcilable(draft.base())) {
                return refused(draft.base(), "Its tool has no reconciler.");
            }
            draft.request(Agenda.Request.RECONCILE, by, "");
            return null;
        });
    }

    @Override
    public Outcome retry(String id, String by) {
        requireName(by);
        OperatorDesk desk = this;
        StoredOperation operation = current(id);
        Tool tool = toolOf(operation);
        if (tool != null
                && operation.state().isInDoubt()
                && isReconcilable(operation)
                && retryRefusal(operation) != null) {
            // A replay is not safe as things stand, but the reconciler may yet show that nothing was applied.
            Outcome reconciled = reconcile(id, by);
            if (reconciled.effect() == Effect.APPLIED || reconciled.status() == Outcome.Status.BLOCKED) {
                return reconciled;
            }
            desk = new OperatorDesk(engine, durable, null, overruled);
        }
        return desk.act(id, draft -> {
            String refusal = retryRefusal(draft.base());
            if (refusal != null) {
                return refused(draft.base(), refusal);
            }
            return unlessRedone(draft, detail -> draft.request(Agenda.Request.RUN, by, detail));
        });
    }

    private @Nullable String retryRefusal(StoredOperation operation) {
        return durable.lifecycles.of(operation).retryRefusal(operation, durable.clock.now());
    }

    /** Makes a decision that lets the operation run. The decision takes the detail for its history. */
    private Outcome.@Nullable Builder unlessRedone(Draft draft, Consumer<String> decision) {
        List<StoredOperation> redos = Redos.of(draft.base(), durable.ledger);
        if (redos.isEmpty() || redos.get(0).id().equals(overruled)) {
            decision.accept(redos.isEmpty() ? "" : "Despite operation " + overruled);
            return null;
        }
        StoredOperation newest = redos.get(0);
        String others = redos.size() == 1 ? "" : ", and so may " + (redos.size() - 1) + " more before it";
        return refused(
                        draft.base(),
                        "Operation " + newest.id() + " of " + newest.intent().tool() + " is " + newest.state()
                                + " and may have done the same" + others
                                + ". Compare them, and overrule this only if they are different actions.")
                .blockedBy(newest.id())
                .nextAction(NextAction.STOP_FOR_REVIEW);
    }

    private boolean isReconcilable(StoredOperation operation) {
        Tool tool = toolOf(operation);
        return tool == null
                ? operation.intent().reconcilable()
                : tool.definition().reconciler().isPresent();
    }

    /** The action edits the draft and returns null, or leaves it alone and returns why. */
    private Outcome act(String id, Function<Draft, Outcome.@Nullable Builder> action) {
        while (true) {
            StoredOperation operation = current(id);
            if (expectedRevision != null && operation.revision() != expectedRevision) {
                return refused(operation, "It has changed since it was read, and is now " + operation.state() + ".")
                        .build();
            }
            // Read before the action decides, so that a call which is recorded meanwhile makes it decide again.
            List<Guard> guards = durable.ledger
                    .read(new Lookup(
                            operation.intent().scope(),
                            "",
                            null,
                            null,
                            operation.intent().twinKey()))
                    .guards();
            Draft draft = durable.journal.draft(operation);
            Outcome.Builder refusal = action.apply(draft);
            if (refusal != null) {
                return refusal.build();
            }
            Tool tool = toolOf(operation);
            if (tool != null) {
                draft.handleInline();
            }
            StoredOperation stored = durable.journal.commit(guards, List.of(draft));
            if (stored != null) {
                return carryOut(stored, tool);
            }
        }
    }

    private Outcome carryOut(StoredOperation operation, @Nullable Tool tool) {
        if (operation.agenda().request() == Agenda.Request.NONE) {
            return durable.views.standing(operation).build();
        }
        if (tool == null) {
            return durable.views
                    .standing(operation)
                    .status(Outcome.Status.IN_PROGRESS)
                    .message("Recorded. A live worker that has the tool will carry it out.")
                    .build();
        }
        return Errand.run(engine, tool, operation).outcome();
    }

    private StoredOperation current(String id) {
        return durable.find(id)
                .orElseThrow(() -> new NoSuchElementException("The ledger has no operation with that id"));
    }

    private @Nullable Tool toolOf(StoredOperation operation) {
        return engine.registry.sideEffect(operation.intent().tool());
    }

    private Outcome.Builder wrongState(Draft draft, String rule) {
        return refused(draft.base(), "Only " + rule + ", and this one is " + draft.state() + ".");
    }

    private Outcome.Builder refused(StoredOperation operation, String why) {
        return durable.views.standing(operation).status(Outcome.Status.BLOCKED).message(why);
    }

    @Override
    public Operations ifUnchanged(int revision) {
        return new OperatorDesk(engine, durable, revision, overruled);
    }

    @Override
    public Operations despite(String otherOperationId) {
        return new OperatorDesk(engine, durable, expectedRevision, otherOperationId.strip());
    }

    @Override
    public Instant now() {
        return durable.ledger.now();
    }

    @Override
    public Backlog backlog(@Nullable String tenant) {
        return durable.ledger.backlog(tenant);
    }

    @Override
    public List<Activity> activity(@Nullable String tenant, Duration period, Duration step) {
        if (step.toMillis() <= 0 || period.compareTo(step) < 0 || period.dividedBy(step) > 1000) {
            throw new IllegalArgumentException(
                    "The period must be from 1 to 1000 steps, and a step at least a millisecond");
        }
        return durable.ledger.activity(tenant, durable.ledger.now().minus(period), step);
    }

    @Override
    public long purge() {
        return durable.recovery.purge();
    }

    @Override
    public long purge(Duration olderThan) {
        Duration shortest = durable.lifecycles.longestForSettled(Lifecycle::shortestRetention);
        if (olderThan.compareTo(shortest) < 0) {
            throw new IllegalArgumentException("Operations must be kept for at least "
                    + shortest.toString().substring("PT".length()).toLowerCase(Locale.ROOT)
                    + ", since until then they prevent duplicates");
        }
        return durable.recovery.purge(olderThan);
    }

    @Override
    public void recover() {
        durable.recovery.runPass();
    }

    private static void requireName(String by) {
        requireText("operator's name", by, LONGEST_NAME);
    }

    private static void requireText(String what, String text, int longest) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("The " + what + " goes into the history, and must not be blank");
        }
        requireShort(what, text, longest);
    }

    private static void requireShort(String what, String text, int longest) {
        if (text.length() > longest) {
            throw new IllegalArgumentException("The " + what + " may have at most " + longest + " characters");
        }
    }
}
