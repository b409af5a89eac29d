package dev.belay.langchain4j.internal;

/** Which other parts of LangChain4j the application has. */
public final class Classes {
    /** Check this before touching a class that names one of {@code langchain4j-agentic}'s. */
    public static final boolean HAS_AGENTIC = has("dev.langchain4j.agentic.Agent");

    public static final boolean HAS_QUARKUS = has("io.quarkiverse.langchain4j.RegisterAiService");

    private Classes() {}

    private static boolean has(String name) {
        try {
            Class.forName(name, false, Classes.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
