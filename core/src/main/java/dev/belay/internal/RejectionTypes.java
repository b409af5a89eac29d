package dev.belay.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Checks the exception types that are declared to mean "nothing was changed". */
public final class RejectionTypes {
    /** These, and their subclasses, interrupt a tool at any point, or only carry another exception. */
    private static final List<Class<? extends Throwable>> NEVER_A_REFUSAL = List.of(
            Error.class,
            IOException.class,
            UncheckedIOException.class,
            TimeoutException.class,
            InterruptedException.class,
            CancellationException.class,
            CompletionException.class,
            ExecutionException.class,
            InvocationTargetException.class,
            UndeclaredThrowableException.class);

    private RejectionTypes() {}

    /** Returns the types, or throws {@link IllegalArgumentException} for one that cannot show that nothing was changed. */
    public static List<Class<? extends Throwable>> checked(List<Class<? extends Throwable>> types) {
        for (Class<? extends Throwable> type : types) {
            if (!allows(type)) {
                throw new IllegalArgumentException(
                        "rejectOn cannot name " + type.getName()
                                + ", which may also be thrown after a change. Name the exceptions with which the tool refuses a call.");
            }
        }
        return List.copyOf(types);
    }

    public static boolean allows(Class<? extends Throwable> type) {
        return !type.isAssignableFrom(RuntimeException.class)
                && NEVER_A_REFUSAL.stream().noneMatch(never -> never.isAssignableFrom(type));
    }
}
