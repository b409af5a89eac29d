package dev.belay.spi.agent;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the application must get at the end of a turn: an error, or the answer with any notice and question. Immutable. */
public final class Ending {
    private static final String GAP = "\n\n";

    private final String notice;
    private final boolean replacesAnswer;
    private final boolean followsPieces;
    private final @Nullable Throwable error;

    Ending(String notice, boolean replacesAnswer, boolean followsPieces, @Nullable Throwable error) {
        this.notice = notice;
        this.replacesAnswer = replacesAnswer;
        this.followsPieces = followsPieces;
        this.error = error;
    }

    /** The model's answer, followed by a notice, a question, both or neither. */
    static Ending answer(String notice, String question, boolean followsPieces) {
        String gap = notice.isEmpty() || question.isEmpty() ? "" : GAP;
        return new Ending(notice + gap + question, false, followsPieces, null);
    }

    static Ending failure(Throwable error) {
        return new Ending("", false, false, error);
    }

    /** What to throw in place of any answer; null if there is an answer. */
    public @Nullable Throwable error() {
        return error;
    }

    /** Whether the answer's text must be passed through {@link #text}. Only a text answer is ever changed. */
    public boolean changesText() {
        return replacesAnswer || !notice.isEmpty();
    }

    /** The text that the application gets in place of this one. */
    public String text(@Nullable String answer) {
        if (!changesText()) {
            return Objects.requireNonNullElse(answer, "");
        }
        return replacesAnswer || Delivery.isEmpty(answer) ? notice : answer + GAP + notice;
    }

    /** The piece that ends a stream; empty if there is none. */
    public String lastPiece() {
        return followsPieces && !notice.isEmpty() ? GAP + notice : notice;
    }
}
