package dev.belay.langchain4j.internal;

import dev.langchain4j.service.IllegalConfigurationException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Refuses a LangChain4j that is too old, which would otherwise fail later with a {@code NoSuchMethodError}. */
public final class Releases {
    private static final int OLDEST_MINOR = 19;
    private static final Pattern FIRST_MAJOR = Pattern.compile("1\\.(\\d+)");

    /** Read once, since an application may build a service for each request. */
    private static final List<Artifact> ARTIFACTS = Stream.of("langchain4j", "langchain4j-core")
            .map(name -> new Artifact(name, versionOf(name)))
            .toList();

    private record Artifact(String name, String version) {}

    private Releases() {}

    public static void requireSupported() {
        for (Artifact artifact : ARTIFACTS) {
            Matcher minor = FIRST_MAJOR.matcher(artifact.version());
            if (minor.lookingAt() && Integer.parseInt(minor.group(1)) < OLDEST_MINOR) {
                throw new IllegalConfigurationException("Belay needs LangChain4j 1." + OLDEST_MINOR
                        + ".0 or later, but the class path has " + artifact.name() + " " + artifact.version()
                        + ", which a starter or a provider may have brought. Declare a newer dev.langchain4j:"
                        + artifact.name() + " in your build.");
            }
        }
    }

    /** Empty if the jar does not say, as a repackaged one may not. */
    private static String versionOf(String artifact) {
        Properties pom = new Properties();
        try (InputStream in =
                Releases.class.getResourceAsStream("/META-INF/maven/dev.langchain4j/" + artifact + "/pom.properties")) {
            if (in != null) {
                pom.load(in);
            }
            return pom.getProperty("version", "");
        } catch (IOException unreadable) {
            return "";
        }
    }
}
