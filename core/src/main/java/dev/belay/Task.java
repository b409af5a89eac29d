package dev.belay;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One turn of a conversation, or one run of a program. It owns attempts, budgets and cancellation. Thread-safe; its
 * calls may run side by side.
 */
public interface Task extends AutoCloseable {
    /**
     * Calls a tool, or one of {@code check_operation}, {@code repeat_operation} and {@code withdraw_operation}. Every
     * failure is an outcome: this method does not throw.
     *
     * <p>The three control tools take an {@code operation_id} of this conversation. {@code check_operation} only
     * reports the status if the task was not given the operation's tool. {@code repeat_operation} gives each operation
     * at most one successor, and refuses one that has an {@code @OperationKey} or whose {@code @Sensitive} values have
     * been erased.
     *
     * @param arguments a JSON object; null or blank means none
     */
    Outcome call(String tool, @Nullable String arguments);

    /**
     * Reverses the task's successes that have an {@code @Undoes} method, last first, and withdraws its operations that have yet to
     * run. Nothing before a doubt is undone. Undos that have begun finish even after a crash. It works after the task has ended too.
     *
     * @return the outcome of each undo, in that order
     * @throws LedgerException if the ledger cannot be used
     */
    List<Outcome> undo();

    /** On whose behalf the task runs. */
    Caller caller();

    /** What became of the side effects that this task asked for, read from the ledger. Works after the task has ended. */
    TaskReport report();

    /**
     * Abandons the task: waits end, running reads are interrupted, and nothing more is started. A write that is under
     * way is left to finish, and is in doubt until it has. The task's successes stay unreported.
     */
    void cancel();

    /**
     * Ends the task normally. In a named conversation this says that the successes it saw have reached the user. For an
     * unnamed caller it does not, since a block that throws is closed too: equal calls stay recognised until one ends in
     * {@link Belay#run} or an assistant's answer. Does nothing after {@link #cancel()}, and on an interrupted thread is the
     * same as that.
     */
    @Override
    void close();
}
