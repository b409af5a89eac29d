package dev.belay.sqs;

import dev.belay.Outcome;
import java.util.List;

/**
 * What a redrive did. Each message that it received is in one of the three counts. Immutable.
 *
 * @param outcomes one for each operation that it reconciled or asked to retry. A retry that was refused because
 *     another operation may have done the same names that one in {@link Outcome#blockedBy()}, and its letter is kept.
 * @param deleted letters that have had their round, or whose operation has moved on
 * @param kept letters left in the queue, for a person or the next redrive
 * @param unreadable messages left in the queue because they are not letters from this ledger
 */
public record RedriveReport(List<Outcome> outcomes, int deleted, int kept, int unreadable) {
    public RedriveReport {
        outcomes = List.copyOf(outcomes);
    }
}
