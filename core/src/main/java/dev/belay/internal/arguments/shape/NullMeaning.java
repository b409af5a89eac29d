package dev.belay.internal.arguments.shape;

/** What an explicit null means for one property. */
public enum NullMeaning {
    /** The tool cannot tell it from an absent property, so it is dropped. */
    ABSENT,
    /** It is an ordinary value, of a property that is never absent: a required one, or a parameter with a default. */
    VALUE,
    /** It replaces the value that a bean starts with. */
    CLEARS_DEFAULT,
    /** A setter or a builder takes note of it, though the property may read the same. */
    NOTICED;

    /** Whether an object may have the property as null or not at all, with two meanings. */
    public boolean differsFromAbsent() {
        return this == CLEARS_DEFAULT || this == NOTICED;
    }
}
