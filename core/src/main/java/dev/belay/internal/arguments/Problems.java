package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects what is wrong with one value, so that the model hears all of it at once. Not thread-safe. */
final class Problems {
    private static final int MESSAGE_LENGTH = 16_000;
    private static final int RULE_LENGTH = 2_000;

    // Replaced at the first problem, since most values have none.
    private Set<String> lines = Set.of();
    private List<Place> places = List.of();

    private int length;
    private int unlisted;
    private @Nullable Throwable cause;

    /** Notes a problem, and returns the null that stands in for the value while the rest is checked. */
    JsonNode add(Place at, String rule) {
        if (isFull()) {
            unlisted++;
        } else {
            String line = "\n- " + at + ": " + cut(rule, RULE_LENGTH);
            lines = lines.isEmpty() ? new LinkedHashSet<>() : lines;
            if (lines.add(line)) {
                markUnsound(at);
                length += line.length();
            }
        }
        return NullNode.getInstance();
    }

    void add(Place at, String rule, Throwable thrown) {
        add(at, rule);
        if (cause == null) {
            cause = thrown;
        }
    }

    /** Notes that a value is missing because of a problem that is listed already. */
    void markUnsound(Place at) {
        places = places.isEmpty() ? new ArrayList<>() : places;
        places.add(at);
    }

    boolean isEmpty() {
        return length == 0;
    }

    /** Whether the message has no room for another problem. */
    boolean isFull() {
        return length > MESSAGE_LENGTH;
    }

    /** Where the values are that could not be used. */
    List<Place> places() {
        return List.copyOf(places);
    }

    void refuseIfAny(String heading) throws InvalidValue {
        if (!isEmpty()) {
            String rest = unlisted == 0 ? "" : "\n- and " + unlisted + " more";
            throw new InvalidValue(
                    heading + String.join("", lines) + rest,
                    cause,
                    places.stream().map(Place::toString).toList());
        }
    }

    static String cut(String text, int length) {
        if (text.length() <= length) {
            return text;
        }
        return text.substring(0, Character.isHighSurrogate(text.charAt(length - 1)) ? length - 1 : length) + "...";
    }
}
