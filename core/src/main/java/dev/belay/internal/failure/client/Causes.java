package dev.belay.internal.failure.client;

import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;

/** Walks an exception's causes, outermost first, however they are linked. */
public final class Causes {
    private static final int DEEPEST = 100;

    private Causes() {}

    /** The error and all its causes. */
    public static List<Throwable> all(Throwable error) {
        return follow(error, link -> true);
    }

    /**
     * The error and the causes that it only passes on, as a {@code CompletionException} does. Any other wrapper was
     * written by code that caught the cause and went on, and may have changed something before it gave up.
     */
    public static List<Throwable> carried(Throwable error) {
        return follow(error, Causes::onlyCarries);
    }

    private static List<Throwable> follow(Throwable error, Predicate<Throwable> lookInside) {
        List<Throwable> chain = new ArrayList<>();
        Throwable link = error;
        while (link != null && chain.size() < DEEPEST && !holds(chain, link)) {
            chain.add(link);
            link = lookInside.test(link) ? link.getCause() : null;
        }
        return chain;
    }

    @SuppressWarnings("ReferenceEquality") // a cycle is the same object again, whatever equals says
    private static boolean holds(List<Throwable> chain, Throwable link) {
        return chain.stream().anyMatch(seen -> seen == link);
    }

    private static boolean onlyCarries(Throwable link) {
        return link instanceof CompletionException
                || link instanceof ExecutionException
                || link instanceof InvocationTargetException
                || link instanceof UndeclaredThrowableException
                || link instanceof UncheckedIOException
                // new RuntimeException(cause), which has nothing of its own to say
                || (link.getClass() == RuntimeException.class
                        && String.valueOf(link.getCause()).equals(link.getMessage()));
    }
}
