package dev.belay.internal.ledger.sql;

import dev.belay.LedgerException;
import dev.belay.internal.ledger.sql.PendingWrite.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * Commits the writes of callers who arrive together in one transaction, and gives each its own result. Thread-safe.
 *
 * <p>A write whose commit went unanswered is simply sent again. Being a compare-and-set, it can take effect only once,
 * and it waits on the row locks of a first copy that is still in flight. If it then meets a conflict, the row's tokens
 * tell whether the winner was that first copy.
 *
 * <p>If one write may be to blame for a group's failure, each caller sends its own again, outside the queue. So a write
 * that waits for a locked row keeps nobody else waiting.
 */
public final class GroupCommit {
    private final Dialect dialect;
    private final WriteQueue queue;

    /** Those who send alone take turns, or a locked table would have them fill the application's pool. */
    private final Semaphore turnAlone = new Semaphore(1, true);

    public GroupCommit(Dialect dialect) {
        this.dialect = dialect;
        this.queue = new WriteQueue(dialect.threads(), this::writeTogether);
    }

    /** Returns false, with nothing written, on a conflict. */
    public boolean commit(Write write) {
        try (Deadline deadline = dialect.deadline()) {
            PendingWrite pending = new PendingWrite(write, deadline);
            queue.join(pending);
            if (pending.resumesAlone()) {
                try {
                    dialect.persistently(() -> sendAlone(pending, deadline));
                } catch (RuntimeException | Error e) {
                    pending.fail(e);
                }
            }
            return pending.wasCommitted();
        }
    }

    private List<PendingWrite> sendAlone(PendingWrite pending, Deadline deadline) {
        if (!deadline.await(turnAlone::tryAcquire)) {
            throw SqlFailures.outOfTime("The ledger", false);
        }
        try {
            return finish(List.of(pending));
        } finally {
            turnAlone.release();
        }
    }

    /** Throws, leaving writes unfinished, if the database itself fails. */
    private void writeTogether(List<PendingWrite> group) {
        dialect.persistently(() -> {
            try {
                return finish(group);
            } catch (LedgerException e) {
                if (!dialect.mayBeAboutOneRow(e)) {
                    throw e;
                }
                unfinished(group).forEach(write -> write.finish(Result.SEND_ALONE));
                return group;
            }
        });
    }

    private List<PendingWrite> finish(List<PendingWrite> group) {
        for (List<PendingWrite> open = group; !open.isEmpty(); open = unfinished(open)) {
            send(open);
        }
        return group;
    }

    private void send(List<PendingWrite> open) {
        List<PendingWrite> sent = new ArrayList<>();
        Dialect.CommitResult result;
        try {
            result = dialect.commit(() -> {
                open.stream().filter(PendingWrite::beginSending).forEach(sent::add);
                return sent.stream().map(pending -> pending.write).toList();
            });
        } catch (LedgerException e) {
            if (!e.mayHaveCommitted()) {
                sent.forEach(PendingWrite::notCommitted);
            }
            throw e;
        }
        List<PendingWrite> losers = new ArrayList<>();
        for (PendingWrite pending : sent) {
            if (result.conflicts().contains(pending.write.firstRow())) {
                pending.notCommitted();
                losers.add(pending);
            } else if (result.committed()) {
                pending.finish(Result.COMMITTED);
            } else {
                pending.notCommitted();
            }
        }
        losers.forEach(this::finishAfterConflict);
    }

    private void finishAfterConflict(PendingWrite pending) {
        if (!pending.isInDoubt()) {
            pending.finish(Result.CONFLICT);
            return;
        }
        Optional.ofNullable(pending.write.witness())
                .flatMap(witness -> witness.token().wrote(witness.operationId(), witness.version(), dialect))
                .ifPresentOrElse(
                        wrote -> pending.finish(wrote ? Result.COMMITTED : Result.CONFLICT),
                        () -> pending.fail(new LedgerException(
                                "The reply to a commit was lost, and the ledger no longer shows who wrote.", null)));
    }

    private static List<PendingWrite> unfinished(List<PendingWrite> writes) {
        return writes.stream().filter(write -> !write.isDone()).toList();
    }
}
