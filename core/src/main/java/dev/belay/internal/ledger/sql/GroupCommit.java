package dev.belay.internal.ledger.sql;

import dev.belay.LedgerException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/**
 * Commits the writes of callers who arrive together in one transaction, and gives each its own result. Thread-safe.
 *
 * <p>A write whose commit went unanswered is simply sent again. Being a compare-and-set, it can take effect only once,
 * and it waits on the row locks of a first copy that is still in flight. If it then meets a conflict, the row's tokens
 * tell whether the winner was that first copy.
 */
public final class GroupCommit {
    private final Dialect dialect;
    private final Batcher<Boolean, PendingWrite> groups;
    private final Queue<GivenUp> givenUp = new ConcurrentLinkedQueue<>();

    /** A write to an operation that was sent, and may yet be committed. */
    private record GivenUp(String id, Write overtaking) {}

    public GroupCommit(Dialect dialect) {
        this.dialect = dialect;
        this.groups =
                new Batcher<>(dialect.threads(), first -> ofOneKindWith(first).and(sharingNoRow()), this::write);
    }

    /** Returns false, with nothing written, on a conflict. */
    public boolean commit(Write write) {
        if (write.steps().isEmpty()) {
            return true;
        }
        try (Deadline deadline = dialect.deadline()) {
            return groups.join(new PendingWrite(write, deadline));
        } catch (LedgerException e) {
            Write.Witness witness = write.witness();
            if (e.mayHaveCommitted() && witness != null) {
                givenUp.add(new GivenUp(witness.operation().id(), write.overtaking()));
            }
            throw e;
        }
    }

    /**
     * Returns once no write to this operation that failed in doubt can still be committed, so that a read which follows
     * shows for good what became of it.
     */
    public void settle(String id) {
        for (Iterator<GivenUp> all = givenUp.iterator(); all.hasNext(); ) {
            GivenUp write = all.next();
            if (write.id().equals(id)) {
                try {
                    commit(write.overtaking());
                } catch (LedgerException e) {
                    // To its caller this is part of a read, which leaves nothing in doubt.
                    throw new LedgerException(
                            "An earlier write to operation " + id + " is still in doubt. " + e.getMessage(), e);
                }
                all.remove();
            }
        }
    }

    /**
     * Each kind of statement in a group costs as much to start as several rows do to write. Sorting callers by kind also
     * keeps them in step, so that their next groups are larger, and lets reports commit without waiting for the disk.
     */
    private static Predicate<PendingWrite> ofOneKindWith(PendingWrite first) {
        return other -> other.write().kind() == first.write().kind();
    }

    /** A write that shares a row with an earlier one waits, so that none can lose to a write that is then rolled back. */
    private static Predicate<PendingWrite> sharingNoRow() {
        Set<String> rows = new HashSet<>();
        return write -> Collections.disjoint(rows, write.rows()) && rows.addAll(write.rows());
    }

    /** Throws, leaving writes unfinished, if the database itself fails. */
    private void write(List<PendingWrite> group) {
        try {
            dialect.persistently(() -> finish(group));
        } catch (LedgerException e) {
            if (!(e.getCause() instanceof SQLException error && dialect.isAboutOneWrite(error))) {
                throw e;
            }
            List<PendingWrite> suspects = unfinished(group);
            if (suspects.size() == 1) {
                suspects.get(0).fail(e);
            } else {
                suspects.forEach(write -> write(List.of(write)));
            }
        }
    }

    private List<PendingWrite> finish(List<PendingWrite> group) {
        for (List<PendingWrite> open = unfinished(group); !open.isEmpty(); open = unfinished(open)) {
            send(open);
        }
        return group;
    }

    private void send(List<PendingWrite> open) {
        List<PendingWrite> sent = new ArrayList<>();
        Dialect.CommitResult ending;
        try {
            ending = dialect.commit(open.get(0).write().durability(), () -> {
                open.stream().filter(PendingWrite::beginSending).forEach(sent::add);
                return sent.stream().map(PendingWrite::write).toList();
            });
        } catch (LedgerException e) {
            if (!e.mayHaveCommitted()) {
                sent.forEach(PendingWrite::notCommitted);
            }
            throw e;
        }
        List<PendingWrite> losers = new ArrayList<>();
        for (PendingWrite write : sent) {
            if (!Collections.disjoint(ending.conflicts(), write.rows())) {
                write.notCommitted();
                losers.add(write);
            } else if (ending.committed()) {
                write.finish(true);
            } else {
                write.notCommitted();
            }
        }
        losers.forEach(this::finishAfterConflict);
    }

    private void finishAfterConflict(PendingWrite pending) {
        if (!pending.isInDoubt()) {
            pending.finish(false);
            return;
        }
        Optional.ofNullable(pending.write().witness())
                .flatMap(witness -> witness.token().wrote(witness.operation(), dialect))
                .ifPresentOrElse(
                        pending::finish,
                        () -> pending.fail(new LedgerException(
                                "The reply to a commit was lost, and the ledger no longer shows who wrote.", null)));
    }

    private static List<PendingWrite> unfinished(List<PendingWrite> writes) {
        return writes.stream().filter(write -> !write.isDone()).toList();
    }
}
