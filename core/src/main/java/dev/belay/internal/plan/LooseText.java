package dev.belay.internal.plan;

import java.text.Normalizer;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A value as a model might rewrite it: its runs of letters and of digits, without their case or accents. */
public record LooseText(List<String> runs) {
    private static final Pattern RUN = Pattern.compile("[\\p{L}\\p{M}]+|\\p{N}+");
    private static final Pattern ACCENTS = Pattern.compile("(?<=\\p{IsLatin})\\p{M}+");
    private static final Pattern OTHER_DIGIT = Pattern.compile("[\\p{Nd}&&[^0-9]]");
    private static final Pattern LEADING_ZEROS = Pattern.compile("^0+(?=.)");

    public static LooseText of(String text) {
        String lower = Normalizer.normalize(text, Normalizer.Form.NFKD)
                .toUpperCase(Locale.ROOT)
                .toLowerCase(Locale.ROOT);
        String folded = OTHER_DIGIT
                .matcher(ACCENTS.matcher(lower).replaceAll(""))
                .replaceAll(
                        digit -> String.valueOf(Character.digit(digit.group().codePointAt(0), 10)));
        return new LooseText(
                RUN.matcher(folded).results().map(MatchResult::group).toList());
    }

    /** Whether the two could name one thing: {@code A-007} matches {@code a7} and {@code order A-007}. Blank matches all. */
    public boolean matches(LooseText other) {
        return hasAllRunsOf(other)
                || other.hasAllRunsOf(this)
                || hasRunsThatSpell(other.joined())
                || other.hasRunsThatSpell(joined());
    }

    /** Whether some of its runs in a row spell this, as those of {@code IBAN DE89 3704} spell {@code de893704}. */
    private boolean hasRunsThatSpell(String text) {
        String joined = joined();
        Set<Integer> edges = new HashSet<>(Set.of(0));
        int end = 0;
        for (String run : runs) {
            end += run.length();
            edges.add(end);
        }
        return edges.stream()
                .anyMatch(start -> edges.contains(start + text.length()) && joined.startsWith(text, start));
    }

    /** As {@link #matches}, where order matters, as it does in a key of several values. */
    public boolean matchesInOrder(LooseText other) {
        return joined().equals(other.joined()) || isWithin(other) || other.isWithin(this);
    }

    private boolean hasAllRunsOf(LooseText other) {
        return plainRuns().containsAll(other.plainRuns());
    }

    private Set<String> plainRuns() {
        return runs.stream().map(LooseText::withoutZeros).collect(Collectors.toSet());
    }

    boolean isStartOf(LooseText other) {
        return other.joined().startsWith(joined());
    }

    /** Whether its runs occur in the other in the same order, leading zeros apart. */
    boolean isWithin(LooseText other) {
        int found = 0;
        for (String run : other.runs) {
            if (found < runs.size() && withoutZeros(run).equals(withoutZeros(runs.get(found)))) {
                found++;
            }
        }
        return found == runs.size();
    }

    private String joined() {
        return String.join("", runs);
    }

    private static String withoutZeros(String run) {
        return LEADING_ZEROS.matcher(run).replaceFirst("");
    }
}
