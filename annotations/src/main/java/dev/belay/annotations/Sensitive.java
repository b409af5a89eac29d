package dev.belay.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a value that is masked wherever Belay shows it, and stored only while a replay or a reconciliation may need it.
 * It is also masked where a side effect's rejection quotes it. A result that repeats it needs a mark of its own.
 *
 * <p>In a result, a sensitive component is written as {@code "***"}, and so is the whole result of a sensitive method.
 * A typed call that reads the stored result gets {@code "***"} for a string, and null or zero for other types. Where a
 * validator's message could quote the value, only the constraint's name is given.
 *
 * <p>The hashes by which the ledger recognises a call cover sensitive values too, so a plain hash would let its reader
 * try every PIN. With a {@code LedgerCipher} the hashes are keyed, and confirm no guess. Without one, recovery erases
 * them once they no longer prevent a duplicate:
 *
 * <ul>
 *   <li>After a success, when an equal call would be a new operation and no equal call of another unnamed conversation
 *       is open. For a naturally idempotent tool that is at once. If the success is never reported, it is at the end of
 *       retention.
 *   <li>After a success under an {@link OperationKey}, never, since the key holds for good.
 *   <li>After a decline, when {@code Timing.DECLINE} has passed.
 *   <li>After any other failure, at once. If it was in doubt they stay for {@code Timing.LOST_WORKER_GRACE}, and if an
 *       attempt never came back, for {@code Timing.FENCE}, since a late success would need them again.
 * </ul>
 *
 * <p>PostgreSQL keeps a row's earlier versions until it vacuums, and in its WAL and backups.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.PARAMETER, ElementType.RECORD_COMPONENT, ElementType.FIELD, ElementType.METHOD})
public @interface Sensitive {}
