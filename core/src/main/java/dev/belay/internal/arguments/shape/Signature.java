package dev.belay.internal.arguments.shape;

import java.util.HashMap;
import java.util.Map;

/** Writes the text that is hashed into a tool's signature. No class's name is in it, so stored calls survive a rename. */
public final class Signature {
    private final StringBuilder text = new StringBuilder();
    private final Map<Object, Integer> written = new HashMap<>();

    public Signature add(String part) {
        text.append(part);
        return this;
    }

    public Signature add(Shape shape) {
        shape.signature(this);
        return this;
    }

    /** Writes a type in full the first time, and its number after that, so that recursive types end. */
    void once(Object type, Runnable inFull) {
        Integer number = written.putIfAbsent(type, written.size());
        if (number == null) {
            inFull.run();
        } else {
            text.append('#').append(number);
        }
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
