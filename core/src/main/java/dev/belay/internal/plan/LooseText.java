package dev.belay.internal.plan;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A value as a model might rewrite it: without its case, spaces, punctuation and leading zeros. */
public record LooseText(List<String> runs) {
    private static final Pattern RUN = Pattern.compile("[\\p{L}\\p{M}]+|\\p{N}+");
    private static final Pattern LEADING_ZEROS = Pattern.compile("^0+(?=.)");

    public static LooseText of(String text) {
        String folded = Normalizer.normalize(text, Normalizer.Form.NFKC)
                .toUpperCase(Locale.ROOT)
                .toLowerCase(Locale.ROOT);
        return new LooseText(
                RUN.matcher(folded).results().map(MatchResult::group).toList());
    }

    /** Whether the two are written with the same letters and digits. */
    boolean isSameAs(LooseText other) {
        return String.join("", runs).equals(String.join("", other.runs));
    }

    boolean isStartOf(LooseText other) {
        return String.join("", other.runs).startsWith(String.join("", runs));
    }

    /** Whether the two could name one thing: {@code A-007} matches {@code a7} and {@code order A-007}. Blank matches all. */
    public boolean matches(LooseText other) {
        return isSameAs(other) || isWithin(other) || other.isWithin(this);
    }

    /** Whether each of its runs of letters or of digits occurs in the other. */
    boolean isWithin(LooseText other) {
        return other.words().containsAll(words());
    }

    private Set<String> words() {
        return runs.stream()
                .map(run -> LEADING_ZEROS.matcher(run).replaceFirst(""))
                .collect(Collectors.toSet());
    }
}
