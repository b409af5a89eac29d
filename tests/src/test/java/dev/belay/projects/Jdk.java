package dev.belay.projects;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the JDK's tools on projects that a test writes. */
final class Jdk {
    /** Belay and what an application of it needs, as opposed to what only these tests do. */
    private static final Pattern LIBRARY = Pattern.compile(
            "classes|(belay-|javapoet|langchain4j-(core-|http-client-)?\\d|jackson-(core|annotations|databind|datatype)(?!-3)"
                    + "|failsafe|hibernate-(validator|accessor)|jakarta\\.validation|jboss-logging|classmate|caffeine|sqlite|slf4j-api|jspecify).*");

    private Jdk() {}

    static List<Path> libraries() {
        return classPath().filter(Jdk::isLibrary).toList();
    }

    static List<Path> otherJars() {
        return classPath()
                .filter(entry -> Files.isRegularFile(entry) && !isLibrary(entry))
                .toList();
    }

    private static boolean isLibrary(Path entry) {
        return LIBRARY.matcher(entry.getFileName().toString()).matches();
    }

    private static Stream<Path> classPath() {
        return Stream.of(System.getProperty("java.class.path").split(Pattern.quote(File.pathSeparator)))
                .map(Path::of)
                .filter(Files::exists);
    }

    static String path(List<Path> entries) {
        return entries.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    static void run(String tool, List<String> options, Object... more) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);
        String[] arguments = Stream.concat(options.stream(), Stream.of(more).map(Object::toString))
                .toArray(String[]::new);
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, arguments))
                .as("%s", output)
                .isZero();
    }
}
