package dev.belay.console;

import dev.belay.OperationState;
import java.util.Locale;

/** The style sheet's colours, each of which means one thing on every page. */
enum Tone {
    ASK,
    DOUBT,
    WAIT,
    GOOD,
    BAD;

    static Tone of(OperationState state) {
        return switch (state) {
            case AWAITING_APPROVAL -> ASK;
            case UNKNOWN, NEEDS_REVIEW -> DOUBT;
            case RUNNING, DEFERRED, ACCEPTED, UNDONE -> WAIT;
            case SUCCEEDED -> GOOD;
            case FAILED -> BAD;
        };
    }

    String css() {
        return name().toLowerCase(Locale.ROOT);
    }
}
