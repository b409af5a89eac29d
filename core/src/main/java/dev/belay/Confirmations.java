package dev.belay;

import java.util.List;

/**
 * One conversation's open questions, for an application that lets its user answer with a button. Another caller's operation is
 * not found. Thread-safe, and any method may throw {@link LedgerException}.
 */
public interface Confirmations {
    /** The operations that wait for this user to confirm them, oldest first. Show their {@link Operation#label()}. */
    List<Operation> list();

    /** Confirms an operation, and runs it unless it needs an approval too. If it no longer waits, the outcome says where it stands. */
    Outcome accept(String id);

    /** Gives an operation up. The user may ask for it again at once. */
    Outcome decline(String id);
}
