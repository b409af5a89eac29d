package dev.belay.internal.wording;

import dev.belay.internal.Reference;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the user can be told of an action. Each has a sentence in the bundles, such as {@code standing.not_done}. */
enum Standing {
    DONE,
    DONE_LATE,
    DONE_ONCE,
    DONE_EARLIER,
    NOT_DONE,
    NOT_THIS_REQUEST,
    DECLINED,
    REFUSED,
    /** It speaks of the one request, since the user may have asked again in other words and been served. */
    LAPSED,
    REPLACED,
    UNAVAILABLE,
    NOT_SENT,
    AWAITS_CONFIRMATION,
    AWAITS_APPROVAL,
    IN_PROGRESS,
    STARTED,
    UNDONE,
    BEING_UNDONE,
    UNKNOWN,
    IN_REVIEW,
    EARLIER_STARTED,
    EARLIER_UNDONE,
    EARLIER_DONE,
    EARLIER_UNKNOWN,
    EARLIER_OPEN,
    POSSIBLY_REDONE,
    EDITED_DONE,
    EDITED_UNKNOWN,
    EDITED_NOT_DONE;

    /** Whether the matter is still open and out of the user's hands, so that they may have to ask someone about it. */
    boolean needsReference() {
        return switch (this) {
            case AWAITS_APPROVAL,
                    IN_PROGRESS,
                    STARTED,
                    BEING_UNDONE,
                    EARLIER_STARTED,
                    UNKNOWN,
                    IN_REVIEW,
                    EARLIER_UNKNOWN,
                    POSSIBLY_REDONE,
                    EDITED_UNKNOWN -> true;
            default -> false;
        };
    }

    String describe(String action, @Nullable String operationId, MessageBundle messages) {
        String standing = messages.get("standing." + name().toLowerCase(Locale.ROOT));
        String sentence = messages.get("sentence", Map.of("action", action, "standing", standing));
        return operationId == null || !needsReference()
                ? sentence
                : sentence + " " + messages.get("reference", Map.of("reference", Reference.of(operationId)));
    }
}
