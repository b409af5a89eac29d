package dev.belay.console.internal;

import dev.belay.HistoryEntry;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a developer could change so that a tool's calls no longer need a person. */
public record Advice(String text) {
    /** A failed attempt's entry is a sentence about the failure, and then Belay's advice. */
    private static final Pattern AFTER_FAILURE = Pattern.compile("Attempt \\d+ failed[^.]*\\. (.+)");

    private static final Pattern DECLARATION = Pattern.compile("declare (@\\w+(\\([^)]*\\))?)");

    static Optional<Advice> in(HistoryEntry entry) {
        Matcher found = AFTER_FAILURE.matcher(entry.detail());
        return entry.actor().isEmpty() && found.matches() ? Optional.of(new Advice(found.group(1))) : Optional.empty();
    }

    /** The annotation to add; empty if the advice is not to add one. */
    public String declaration() {
        Matcher found = DECLARATION.matcher(text);
        return found.find() ? found.group(1) : "";
    }
}
