package dev.belay.console;

import dev.belay.OperationState;
import dev.belay.console.internal.Situation;
import dev.belay.console.internal.Standing;

/** A few words on how something stands, and their colour. */
record Badge(String label, Tone tone) {
    static Badge of(Situation situation) {
        Standing standing = situation.standing();
        Tone ofState = Tone.of(situation.operation().state());
        return new Badge(
                standing.label(),
                switch (standing) {
                    case NEEDS_APPROVAL, NEEDS_ANOTHER_APPROVAL, REFUSED, FAILED -> ofState;
                    default -> ofState == Tone.ASK || ofState == Tone.BAD ? Tone.WAIT : ofState;
                });
    }

    static Badge of(OperationState state) {
        return new Badge(Standing.of(state).label(), Tone.of(state));
    }
}
