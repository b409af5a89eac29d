package dev.belay.internal.transaction;

import dev.belay.Attempt;
import dev.belay.Pending;
import dev.belay.Reconciliation;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.failure.TransactionFailure;
import dev.belay.internal.failure.TransactionFailure.Fate;
import dev.belay.internal.tool.WrittenResult;
import dev.belay.internal.transaction.TransactionTable.Mark;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.TransactionSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The invoker and the reconciler of one transactional tool. {@link TransactionTable} has the protocol. Thread-safe. */
final class TransactionalCall {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionalCall.class);

    private final ToolDefinition tool;
    private final TransactionSource source;
    private final TransactionTable table;
    private final StoredValues values;
    private final Function<@Nullable Object, WrittenResult> write;

    /** The connections that this worker has lent, by operation. */
    private final Map<String, GuardedConnection> lent = new ConcurrentHashMap<>();

    TransactionalCall(
            ToolDefinition tool,
            TransactionSource source,
            TransactionTable table,
            StoredValues values,
            Function<@Nullable Object, WrittenResult> write) {
        this.tool = tool;
        this.source = source;
        this.table = table;
        this.values = values;
        this.write = write;
    }

    WrittenResult invoke(@Nullable Object[] arguments, Attempt attempt) throws TransactionFailure {
        TransactionSource.OpenTransaction transaction;
        try {
            transaction = source.begin(attempt.remaining(), tool);
        } catch (Exception e) {
            throw new TransactionFailure(Fate.ROLLED_BACK, e);
        }
        Commit commit = new Commit(transaction, attempt);
        Throwable error;
        try {
            WrittenResult result = runMethod(transaction, arguments, attempt);
            commit.with(result);
            return result;
        } catch (Throwable e) {
            error = e;
        } finally {
            TransactionTable.close(transaction);
        }
        throw commit.mayHaveHappened() ? new TransactionFailure(Fate.IN_DOUBT, error) : afterRollback(error, attempt);
    }

    private WrittenResult runMethod(
            TransactionSource.OpenTransaction transaction, @Nullable Object[] arguments, Attempt attempt)
            throws Exception {
        String id = attempt.idempotencyKey();
        Connection connection = transaction.connection();
        TransactionTable.begin(connection, id, attempt.number());
        GuardedConnection guard = new GuardedConnection(connection);
        WrittenResult result;
        boolean intact;
        lent.put(id, guard);
        try {
            Object value = tool.invoker().invoke(withConnection(arguments, guard.lent()), attempt);
            if (value instanceof CompletionStage<?> || value instanceof Pending<?>) {
                LOG.error("The tool {} {}", tool.name(), TransactionalTools.MUST_BE_DONE);
                throw new IllegalStateException("The tool " + TransactionalTools.MUST_BE_DONE);
            }
            // First, so that the result has what the database generates, such as an entity's version.
            transaction.flush();
            result = write.apply(value);
        } finally {
            intact = guard.takeBack();
            lent.remove(id, guard);
            if (guard.misuse() != null) {
                LOG.error(
                        "The tool {} {}, so it was rolled back. Only Belay ends its transaction: return to commit, and"
                                + " throw to roll back.",
                        tool.name(),
                        guard.misuse());
            }
        }
        if (guard.misuse() != null) {
            throw new IllegalStateException("The tool " + guard.misuse());
        }
        if (!intact) {
            throw givenUp();
        }
        return result;
    }

    private static SQLTimeoutException givenUp() {
        return new SQLTimeoutException("The attempt was given up before it could commit");
    }

    private @Nullable Object[] withConnection(@Nullable Object[] arguments, Connection connection) {
        @Nullable Object[] filled = arguments.clone();
        for (int i = 0; i < filled.length; i++) {
            if (tool.parameters().get(i).source() == ToolParameter.Source.CONNECTION) {
                filled[i] = connection;
            }
        }
        return filled;
    }

    /** The rollback has undone everything, unless the tool ended the transaction before. */
    private TransactionFailure afterRollback(Throwable error, Attempt attempt) {
        String id = attempt.idempotencyKey();
        // An interrupt would keep a pool from lending the connection that this needs.
        boolean interrupted = Thread.interrupted();
        boolean endedByTool = error instanceof TransactionFailure;
        try {
            if (endedByTool) {
                table.markEndedByTool(id, attempt.number());
            } else {
                endedByTool =
                        table.read(id, TransactionTable.UPKEEP_TIMEOUT).stream().anyMatch(mark -> !mark.ended());
            }
        } catch (Exception e) {
            ExceptionLog.log("The database could not be asked after the rollback of operation " + id, e);
            if (!endedByTool) {
                return new TransactionFailure(Fate.IN_DOUBT, TransactionFailure.unwrap(error));
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        return new TransactionFailure(
                endedByTool ? Fate.ENDED_BY_TOOL : Fate.ROLLED_BACK, TransactionFailure.unwrap(error));
    }

    /** Its "never applied" holds at once, whatever is still running. */
    Reconciliation<?> reconcile(Attempt attempt) throws Exception {
        String id = attempt.idempotencyKey();
        GuardedConnection hung = lent.get(id);
        // Under a framework the tool has the connection unguarded, so no other thread can safely roll it back.
        if (hung != null && source instanceof JdbcTransactions) {
            hung.abort();
        }
        for (int number = 1; number <= attempt.number(); number++) {
            table.end(id, number, attempt.remaining());
        }
        List<Mark> marks = table.read(id, attempt.remaining());
        for (Mark mark : marks) {
            if (mark.applied()) {
                return Reconciliation.applied(ResultColumn.read(values.open(mark.result(), id)));
            }
        }
        if (marks.stream().anyMatch(mark -> !mark.ended())) {
            throw TransactionFailure.endedByTool();
        }
        return Reconciliation.neverApplied();
    }

    /**
     * The end of one attempt's transaction. A framework runs its listeners and the commit in one call, so an exception alone does
     * not say which of them failed. Whether the attempt had taken its key by then does.
     */
    private final class Commit {
        private final TransactionSource.OpenTransaction transaction;
        private final Attempt attempt;
        private boolean hasKey;

        Commit(TransactionSource.OpenTransaction transaction, Attempt attempt) {
            this.transaction = transaction;
            this.attempt = attempt;
        }

        void with(WrittenResult result) throws Exception {
            // The key is taken last. If a listener has swallowed an SQL error, this statement then fails, whereas the
            // commit would roll back in silence.
            transaction.commitAfter(() -> {
                takeKey(result);
                return null;
            });
            if (!hasKey) {
                throw new IllegalStateException("The transaction was marked for rollback");
            }
        }

        boolean mayHaveHappened() {
            return hasKey;
        }

        private void takeKey(WrittenResult result) throws SQLException, TransactionFailure {
            String id = attempt.idempotencyKey();
            String sealed = values.sealOrDrop(ResultColumn.write(result), id);
            try {
                if (!TransactionTable.apply(transaction.connection(), id, attempt.number(), sealed)) {
                    throw TransactionFailure.endedByTool();
                }
            } catch (SQLException e) {
                // A duplicate key means that the reconciler was first.
                throw TransactionTable.isDuplicate(e) ? givenUp() : e;
            }
            // The deadline is checked after the key is taken. A reconciler's row forbids this commit, but may have
            // been purged while this thread was stalled.
            if (attempt.remaining().isZero()) {
                throw givenUp();
            }
            hasKey = true;
        }
    }
}
