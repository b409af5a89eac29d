package dev.belay.console;

import jakarta.servlet.http.HttpSession;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What became of an action, kept in the session until the operation's page has shown it once.
 *
 * @param typed what the operator had typed or chosen that the action did not use up, by the field's name
 * @param blocked set if the action was refused because another operation may have done the same
 */
record Notice(
        Tone tone,
        String title,
        String text,
        Map<String, String> typed,
        @Nullable Blocked blocked) implements Serializable {
    private static final String PREFIX = "dev.belay.console.notice.";

    record Blocked(Action action, String otherId) implements Serializable {}

    Notice(Tone tone, String title, String text) {
        this(tone, title, text, Map.of(), null);
    }

    static Notice refused(String why) {
        return new Notice(Tone.BAD, "Not done.", why);
    }

    Notice keeping(Map<String, String> typed) {
        return new Notice(tone, title, text, Map.copyOf(typed), blocked);
    }

    Notice blockedBy(String otherId, Action action) {
        return new Notice(tone, title, text, typed, new Blocked(action, otherId));
    }

    /** Sends the browser to the operation's page, which shows this. */
    Reply showOn(Visit visit, String operationId) {
        visit.request().getSession().setAttribute(PREFIX + operationId, this);
        return Reply.seeOther(visit.link(operationId));
    }

    static @Nullable Notice take(Visit visit, String operationId) {
        HttpSession session = visit.request().getSession(false);
        if (session != null && session.getAttribute(PREFIX + operationId) instanceof Notice notice) {
            session.removeAttribute(PREFIX + operationId);
            return notice;
        }
        return null;
    }
}
