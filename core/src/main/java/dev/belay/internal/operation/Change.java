package dev.belay.internal.operation;

import dev.belay.HistoryEntry;
import java.util.List;

/**
 * A write of one operation: an insert if its version is 1, else an update of the row that is one version behind.
 *
 * @param next the row as it shall be; an update can erase its arguments, but changes neither them nor its intent
 * @param history the entries to append
 */
public record Change(StoredOperation next, List<HistoryEntry> history) {}
