package dev.belay.internal.runtime;

import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.TaskReport;
import dev.belay.internal.ledger.StoredOperation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The side effects that a task has asked for, from which its report is drawn. Thread-safe. */
final class Asked {
    private static final Set<FailureClass> REPAIRABLE =
            Set.of(FailureClass.INVALID_INPUT, FailureClass.REJECTED, FailureClass.NOT_FOUND, FailureClass.CONFLICT);

    /** By operation id; for a call that has no operation, by fingerprint or by a number. */
    private final Map<Object, Item> items = new LinkedHashMap<>();

    private final List<Item> unrepaired = new ArrayList<>();

    /** The tool of each operation, by id, whose call has not returned yet. */
    private final Map<String, String> underWay = new LinkedHashMap<>(2);

    private static final class Item {
        final @Nullable Ask ask;
        final int round;
        Outcome outcome;

        @Nullable
        SentArguments sent;

        boolean askedAgain;
        boolean repaired;

        Item(@Nullable Ask ask, int round, Outcome outcome) {
            this.ask = ask;
            this.round = round;
            this.outcome = outcome;
        }
    }

    /**
     * Takes in a call that did not become an operation.
     *
     * @param ask null if its arguments could not be bound
     */
    synchronized void turnedAway(@Nullable Ask ask, @Nullable SentArguments sent, Outcome outcome, int round) {
        Item item = new Item(ask, round, outcome);
        items.put(ask == null ? item : ask.fingerprint(), item);
        watchForRepair(item, sent);
    }

    /** Takes in an operation before its call returns, since the task may end first. */
    synchronized void dispatched(StoredOperation operation) {
        if (!items.containsKey(operation.id())) {
            underWay.put(operation.id(), operation.intent().tool());
        }
    }

    /** Takes in a call that made or found an operation. */
    synchronized void reached(Ask ask, @Nullable SentArguments sent, String operationId, Outcome outcome, int round) {
        items.remove(ask.fingerprint());
        underWay.remove(operationId);
        Item item = items.get(operationId);
        if (item == null) {
            item = new Item(ask, round, outcome);
            items.put(operationId, item);
            if (outcome.status() != Status.FAILED) {
                repairWith(ask, sent, round);
            }
            watchForRepair(item, sent);
            return;
        }
        // Asking again after "unknown" is a retry. Asking again after "done", or side by side, may mean a second one.
        Status earlier = item.outcome.status();
        item.askedAgain |= earlier == Status.SUCCEEDED || (earlier == Status.IN_PROGRESS && item.round == round);
        update(item, outcome);
    }

    /** Takes in an operation that the task only looked at, or withdrew. */
    synchronized void looked(Ask ask, String operationId, Outcome outcome, int round) {
        underWay.remove(operationId);
        update(items.computeIfAbsent(operationId, id -> new Item(ask, round, outcome)), outcome);
    }

    /** The task itself has moved past this operation: it repeated or replaced it. */
    synchronized void superseded(String operationId) {
        Item item = items.get(operationId);
        if (item != null) {
            item.askedAgain = false;
            item.repaired = item.outcome.status() != Status.SUCCEEDED;
        }
    }

    private static void update(Item item, Outcome outcome) {
        if (!item.outcome.isDone()) {
            item.outcome = outcome.status() == Status.ALREADY_DONE
                    ? with(outcome, Status.SUCCEEDED, outcome.effect())
                    : outcome;
        }
    }

    private void watchForRepair(Item item, @Nullable SentArguments sent) {
        if (item.outcome.status() == Status.FAILED) {
            item.sent = sent;
            unrepaired.add(item);
        }
    }

    /** A later call mends at most one failure of each earlier round. */
    private void repairWith(Ask ask, @Nullable SentArguments sent, int round) {
        Set<Integer> mendedRounds = new HashSet<>();
        unrepaired.removeIf(failed -> {
            failed.repaired |= failed.round < round && corrects(ask, sent, failed) && mendedRounds.add(failed.round);
            return failed.repaired;
        });
    }

    private static boolean corrects(Ask ask, @Nullable SentArguments sent, Item failed) {
        if (failed.ask != null && failed.ask.fingerprint().equals(ask.fingerprint())) {
            return true;
        }
        if (!failed.outcome.tool().equals(Optional.of(ask.tool().name()))
                || failed.outcome.failureClass().filter(REPAIRABLE::contains).isEmpty()) {
            return false;
        }
        return failed.ask != null && failed.ask.keyHash() != null
                ? failed.ask.keyHash().equals(ask.keyHash())
                : failed.sent != null && sent != null && failed.sent.isCorrectedBy(sent);
    }

    /** The function says where an operation stands now, if the ledger can tell. */
    List<TaskReport.Entry> entries(Function<String, Optional<Outcome>> current) {
        return known().stream().map(entry -> refreshed(entry, current)).toList();
    }

    private synchronized List<TaskReport.Entry> known() {
        List<TaskReport.Entry> known = new ArrayList<>();
        items.values()
                .forEach(item -> known.add(TaskReport.Entry.builder(item.outcome)
                        .askedAgain(item.askedAgain)
                        .repaired(item.repaired)
                        .build()));
        underWay.forEach((id, tool) -> {
            Outcome.Builder running = Outcome.builder(Status.IN_PROGRESS, Effect.UNKNOWN)
                    .tool(tool)
                    .operationId(id);
            known.add(TaskReport.Entry.builder(running.build()).build());
        });
        return known;
    }

    private static TaskReport.Entry refreshed(TaskReport.Entry entry, Function<String, Optional<Outcome>> current) {
        Outcome known = entry.outcome();
        Outcome now = known.effect() == Effect.APPLIED
                ? known
                : known.operationId().flatMap(current).orElse(known);
        boolean blocked = known.status() == Status.BLOCKED;
        Outcome shown = blocked ? with(known, Status.BLOCKED, now.effect()) : with(now, now.status(), now.effect());
        boolean confirmedLate = shown.isDone() && !known.isDone();
        return TaskReport.Entry.builder(shown)
                .askedAgain(entry.askedAgain())
                .repaired(entry.repaired())
                .confirmedLate(confirmedLate)
                .build();
    }

    /** Also drops the output, which a report never carries. */
    private static Outcome with(Outcome outcome, Status status, Effect effect) {
        return Outcomes.from(outcome, effect).status(status).output(null).build();
    }
}
