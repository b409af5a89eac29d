package dev.belay.compatibility.api;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Fails unless the changelog lists exactly the breaks of the released API. */
final class ApiCheck {
    private static final String HEADING = "### Breaks of the API";
    private static final Pattern NAME = Pattern.compile("`([^`]+)`");

    private ApiCheck() {}

    /** Takes the directories of the released jars and of today's, the class path of their libraries, and the changelog. */
    public static void main(String[] arguments) throws IOException {
        List<String> problems = problems(
                Path.of(arguments[0]),
                Path.of(arguments[1]),
                List.of(arguments[2].split(File.pathSeparator, -1)),
                Files.readString(Path.of(arguments[3])));
        if (!problems.isEmpty()) {
            problems.forEach(System.err::println);
            System.exit(1);
        }
        System.out.println("CHANGELOG.md lists every break of the released API.");
    }

    static List<String> problems(Path released, Path today, List<String> libraries, String changelog)
            throws IOException {
        Breaks breaks = new Breaks(classPath(released, libraries), classPath(today, libraries));
        for (Path jar : jars(released)) {
            breaks.compare(jar, today.resolve(jar.getFileName()));
        }
        Map<String, SortedSet<String>> found = breaks.reasonsByName();
        Set<String> listed = listed(changelog);

        List<String> problems = new ArrayList<>();
        found.forEach((name, reasons) -> {
            if (!listed.contains(name)) {
                problems.add("`%s` breaks the released API %s. Undo that, or list it under \"%s\" in CHANGELOG.md."
                        .formatted(name, reasons, HEADING));
            }
        });
        listed.stream()
                .filter(name -> !found.containsKey(name))
                .forEach(name -> problems.add("`%s` is no break. Take it out of CHANGELOG.md.".formatted(name)));
        return problems;
    }

    /** The names in the first column of the unreleased section's table. */
    private static Set<String> listed(String changelog) {
        Set<String> names = new TreeSet<>();
        changelog
                .lines()
                .dropWhile(line -> !line.equals("## Unreleased"))
                .skip(1)
                .takeWhile(line -> !line.startsWith("## "))
                .dropWhile(line -> !line.equals(HEADING))
                .skip(1)
                .takeWhile(line -> !line.startsWith("#"))
                .filter(line -> line.startsWith("|"))
                .flatMap(row -> NAME.matcher(row.split("\\|", -1)[1]).results())
                .forEach(name -> names.add(name.group(1)));
        return names;
    }

    private static List<String> classPath(Path directory, List<String> libraries) throws IOException {
        return Stream.concat(jars(directory).stream().map(Path::toString), libraries.stream())
                .toList();
    }

    private static List<Path> jars(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.sorted().toList();
        }
    }
}
