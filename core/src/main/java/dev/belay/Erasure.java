package dev.belay;

import java.util.List;

/**
 * What erasing one person's data has done. Immutable.
 *
 * @param erased how many operations lost their data, tombstones included
 * @param open those that keep theirs, oldest first, because they have not settled or an attempt is still running. Settle
 *     them, and erase again.
 */
public record Erasure(long erased, List<Operation> open) {
    public Erasure {
        open = List.copyOf(open);
    }
}
