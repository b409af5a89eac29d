package dev.belay.langchain4j.internal;

import org.jspecify.annotations.Nullable;

/** Which other parts of LangChain4j the application has. */
public final class Classes {
    /** Check this before touching a class that names one of {@code langchain4j-agentic}'s. */
    public static final boolean HAS_AGENTIC = has("dev.langchain4j.agentic.Agent", Classes.class.getClassLoader());

    private Classes() {}

    /** Quarkus may load an application's libraries apart from one another, but its threads' loader sees them all. */
    public static boolean hasQuarkus() {
        return has(
                "io.quarkiverse.langchain4j.RegisterAiService",
                Thread.currentThread().getContextClassLoader());
    }

    private static boolean has(String name, @Nullable ClassLoader loader) {
        try {
            Class.forName(name, false, loader);
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
