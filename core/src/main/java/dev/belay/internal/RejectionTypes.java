package dev.belay.internal;

import java.io.IOException;
import java.util.List;

/** Checks the exception types that are declared to mean "nothing was changed". */
public final class RejectionTypes {
    private RejectionTypes() {}

    /** Returns the types, or throws {@link IllegalArgumentException} for one that cannot show that nothing was changed. */
    public static List<Class<? extends Throwable>> checked(List<Class<? extends Throwable>> types) {
        for (Class<? extends Throwable> type : types) {
            if (type.isAssignableFrom(RuntimeException.class) || IOException.class.isAssignableFrom(type)) {
                throw new IllegalArgumentException(
                        "rejectOn cannot name " + type.getName()
                                + ", which may also be thrown after a change. Name the exceptions with which the tool refuses a call.");
            }
        }
        return List.copyOf(types);
    }
}
