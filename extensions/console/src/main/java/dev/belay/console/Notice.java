package dev.belay.console;

import dev.belay.Operation;
import jakarta.servlet.http.HttpSession;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What became of an action, kept in the session until the operation's page has shown it once.
 *
 * @param reason what the operator typed for an action that was refused, so that they need not type it again
 * @param blocked set if the action was refused because another operation may have done the same
 */
record Notice(
        Tone tone,
        String title,
        String text,
        String reason,
        @Nullable Blocked blocked) implements Serializable {
    private static final String PREFIX = "dev.belay.console.notice.";

    record Blocked(Action action, String otherId) implements Serializable {}

    Notice(Tone tone, String title, String text, String reason) {
        this(tone, title, text, reason, null);
    }

    Notice blockedBy(String otherId, Action action) {
        return new Notice(tone, title, text, reason, new Blocked(action, otherId));
    }

    static Notice refused(String why, String reason) {
        return new Notice(Tone.BAD, "Not done.", why, reason);
    }

    void keepFor(Visit visit, Operation operation) {
        visit.request().getSession().setAttribute(PREFIX + operation.id(), this);
    }

    static @Nullable Notice take(Visit visit, Operation operation) {
        HttpSession session = visit.request().getSession(false);
        if (session != null && session.getAttribute(PREFIX + operation.id()) instanceof Notice notice) {
            session.removeAttribute(PREFIX + operation.id());
            return notice;
        }
        return null;
    }
}
