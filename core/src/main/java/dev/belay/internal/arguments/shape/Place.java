package dev.belay.internal.arguments.shape;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.belay.internal.arguments.json.Secrets;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a value is, written as {@code order.lines[2].sku}.
 *
 * @param name a property or a map key; null for an element of a list
 * @param index an element's position; negative where it has none
 * @param secret whether the value is sensitive, or is part of one that is
 */
public record Place(@Nullable Place parent, @Nullable String name, int index, int depth, boolean secret) {
    public static final Place ARGUMENTS = new Place(null, "arguments", -1, 0, false);

    private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}\\p{N}_$@*-]+");
    private static final int NAME_LENGTH = 64;

    /** A property that the tool declares. */
    Place property(String property, boolean sensitive) {
        return new Place(this, property, -1, depth + 1, secret || sensitive);
    }

    /** A name that the caller chose. Inside a sensitive value it is part of the secret. */
    Place key(String key) {
        return property(secret ? Secrets.MASK : key, false);
    }

    Place element(int position) {
        return new Place(this, null, position, depth + 1, secret);
    }

    Place secretIf(boolean sensitive) {
        return sensitive ? new Place(parent, name, index, depth, true) : this;
    }

    boolean isElement() {
        return name == null;
    }

    /** Whether this is the other place or inside it. An element with no position may be any element. */
    public boolean isWithin(Place other) {
        if (depth > other.depth) {
            return parent != null && parent.isWithin(other);
        }
        return depth == other.depth
                && Objects.equals(name, other.name)
                && (index == other.index || index < 0 || other.index < 0)
                && (parent == null || other.parent == null || parent.isWithin(other.parent));
    }

    /** Orders by name and position, and a value before its parts. */
    public static int compare(Place one, Place other) {
        if (one.parent == null || other.parent == null) {
            return one.depth - other.depth;
        }
        int above = compare(one.depth < other.depth ? one : one.parent, other.depth < one.depth ? other : other.parent);
        if (above != 0 || one.depth != other.depth) {
            return above != 0 ? above : one.depth - other.depth;
        }
        int byName = String.valueOf(one.name).compareTo(String.valueOf(other.name));
        return byName != 0 ? byName : Integer.compare(one.index, other.index);
    }

    @Override
    public String toString() {
        if (parent == null) {
            return String.valueOf(name);
        }
        String above = parent.parent == null && Objects.equals(parent.name, ARGUMENTS.name) ? "" : parent.toString();
        if (name == null) {
            return above + (index < 0 ? "[]" : "[" + index + "]");
        }
        String shown = cut(name, NAME_LENGTH);
        if (!PLAIN_NAME.matcher(shown).matches()) {
            return above + "[" + TextNode.valueOf(shown) + "]";
        }
        return above.isEmpty() ? shown : above + "." + shown;
    }

    /** The start of a long text, with no surrogate pair split. */
    public static String cut(String text, int length) {
        if (text.length() <= length) {
            return text;
        }
        return text.substring(0, Character.isHighSurrogate(text.charAt(length - 1)) ? length - 1 : length) + "...";
    }
}
