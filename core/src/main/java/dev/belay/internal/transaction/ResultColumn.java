package dev.belay.internal.transaction;

import dev.belay.Verdict;
import dev.belay.internal.attempt.AttemptResult.Returned;
import dev.belay.internal.tool.WrittenResult;
import org.jspecify.annotations.Nullable;

/**
 * What a commit keeps of its result, for the case that its reply is lost: the result's JSON, or the verdict that withheld it, as in
 * {@code INVALID:the reason}. No JSON starts like that.
 */
final class ResultColumn {
    /** In characters. A longer text, once sealed, could be more than MariaDB takes in one statement. */
    private static final int LONGEST = 1_000_000;

    private ResultColumn() {}

    static @Nullable String write(WrittenResult result) {
        Returned returned = result.returned();
        String text = returned.problem() == null
                ? returned.output()
                : prefix(returned.verdict().kind()) + returned.problem();
        return text == null || text.length() > LONGEST ? null : text;
    }

    static WrittenResult read(@Nullable String text) {
        for (Verdict.Kind kind : Verdict.Kind.values()) {
            String prefix = prefix(kind);
            if (text != null && text.startsWith(prefix)) {
                return new WrittenResult(Returned.invalid(new Verdict(kind, text.substring(prefix.length()))));
            }
        }
        return new WrittenResult(Returned.valid(null, text));
    }

    private static String prefix(Verdict.Kind kind) {
        return kind.name() + ":";
    }
}
