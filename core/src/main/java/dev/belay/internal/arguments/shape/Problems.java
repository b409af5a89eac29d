package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.belay.spi.AbsentValues;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects what is wrong with one value, so that the model hears all of it at once. Not thread-safe. */
public final class Problems {
    private static final int MESSAGE_LENGTH = 16_000;
    private static final int RULE_LENGTH = 2_000;

    // Most values have no problem, so each collection is made for its first element.
    private Set<String> lines = Collections.emptySet();
    private List<Place> places = List.of();
    private Set<Place> mayBeAbsent = Collections.emptySet();

    private int length;
    private int unlisted;
    private @Nullable Throwable cause;

    /** Notes a problem, and returns the null that stands in for the value while the rest is checked. */
    public JsonNode add(Place at, String rule) {
        if (isFull()) {
            unlisted++;
        } else {
            String line = "\n- " + at + ": " + Place.cut(rule, RULE_LENGTH) + adviceFor(at);
            lines = lines.isEmpty() ? new LinkedHashSet<>() : lines;
            if (lines.add(line)) {
                markUnusable(at);
                length += line.length();
            }
        }
        return NullNode.getInstance();
    }

    public void add(Place at, String rule, Throwable thrown) {
        add(at, rule);
        if (cause == null) {
            cause = thrown;
        }
    }

    /** Has any problem with this optional value, or with a property that it lacks, say that it can be left out. */
    void adviseLeavingOut(Place optional) {
        mayBeAbsent = mayBeAbsent.isEmpty() ? new HashSet<>() : mayBeAbsent;
        mayBeAbsent.add(optional);
    }

    private String adviceFor(Place at) {
        if (mayBeAbsent.contains(at)) {
            return AbsentValues.advice("it");
        }
        return mayBeAbsent.contains(at.parent()) ? AbsentValues.advice(String.valueOf(at.parent())) : "";
    }

    /** Notes that a value is missing because of a problem that is listed already. */
    public void markUnusable(Place at) {
        places = places.isEmpty() ? new ArrayList<>() : places;
        places.add(at);
    }

    public boolean isEmpty() {
        return length == 0;
    }

    /** Whether the message has no room for another problem. */
    public boolean isFull() {
        return length > MESSAGE_LENGTH;
    }

    /** Where the values are that could not be used. */
    public List<Place> places() {
        return List.copyOf(places);
    }

    /** The first exception behind a problem. */
    public @Nullable Throwable cause() {
        return cause;
    }

    /** Each problem on a line of its own, after a line break. */
    public String listing() {
        return String.join("", lines) + (unlisted == 0 ? "" : "\n- and " + unlisted + " more");
    }
}
