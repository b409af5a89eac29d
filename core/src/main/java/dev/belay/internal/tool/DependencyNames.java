package dev.belay.internal.tool;

import dev.belay.internal.settings.Settings;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Finds a misspelt dependency in the builder's settings. A model's dependency is named only after start-up, so a setting
 * that can be for a model is refused only if its name was clearly meant for a tool.
 */
final class DependencyNames {
    /** Among shorter names, most are one letter away from another. */
    private static final int SHORTEST_COMPARED = 4;

    private final Map<String, String> byTool;
    private final Set<String> known;

    DependencyNames(Collection<RegisteredTool> tools) {
        byTool = tools.stream()
                .collect(Collectors.toMap(
                        RegisteredTool::name, tool -> tool.callee().dependency()));
        known = new TreeSet<>(byTool.values());
    }

    void check(Settings settings) {
        for (String name : settings.explainedDependencies) {
            if (!known.contains(name)) {
                throw refusal("explainRefusalsOf", name, fixFor(name).orElse("The dependencies are " + known + "."));
            }
        }
        refuseNearMisses("limits", settings.limits.keySet());
        refuseNearMisses("breaker", settings.breakers.keySet());
        refuseNearMisses("classifierForDependency", settings.dependencyClassifiers.keySet());
    }

    private void refuseNearMisses(String setting, Set<String> names) {
        for (String name : names) {
            // A model's usual name is its provider's and its own, joined by a slash.
            Optional<String> fix = known.contains(name) || name.contains("/") ? Optional.empty() : fixFor(name);
            if (fix.isPresent()) {
                throw refusal(
                        setting,
                        name,
                        fix.get() + " If it is for a model, give that a more distinct name with modelDependency(...).");
            }
        }
    }

    private Optional<String> fixFor(String name) {
        String dependency = byTool.get(name);
        if (dependency != null) {
            return Optional.of("That is a tool, whose dependency is \"" + dependency + "\". Use that name.");
        }
        return known.stream()
                .filter(candidate -> isNearMiss(plain(name), plain(candidate)))
                .findFirst()
                .map(meant -> "Did you mean \"" + meant + "\"?");
    }

    private static IllegalArgumentException refusal(String setting, String name, String fix) {
        return new IllegalArgumentException(
                "The name \"" + name + "\" in " + setting + "(...) is no registered tool's dependency. " + fix);
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
    }

    /** Whether they are equal but for one letter that is added, dropped or changed, or two that are swapped. */
    private static boolean isNearMiss(String a, String b) {
        int shorter = Math.min(a.length(), b.length());
        int start = 0;
        while (start < shorter && a.charAt(start) == b.charAt(start)) {
            start++;
        }
        int end = 0;
        while (start + end < shorter && a.charAt(a.length() - 1 - end) == b.charAt(b.length() - 1 - end)) {
            end++;
        }
        String left = a.substring(start, a.length() - end);
        String right = b.substring(start, b.length() - end);
        boolean swapped = left.length() == 2
                && new StringBuilder(left).reverse().toString().equals(right);
        boolean oneEdit = swapped || (left.length() <= 1 && right.length() <= 1);
        // Names that differ by a digit, such as llama3 and llama4, do so on purpose.
        boolean lettersOnly = (left + right).chars().noneMatch(Character::isDigit);
        return a.equals(b) || (oneEdit && lettersOnly && Math.max(a.length(), b.length()) >= SHORTEST_COMPARED);
    }
}
