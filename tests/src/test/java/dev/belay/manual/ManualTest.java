package dev.belay.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Timing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual in step with the code. */
class ManualTest {
    private static final Path ROOT = Path.of(System.getProperty("belay.root"));
    private static final Pattern JAVA_BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");

    private static List<String> sources;

    @BeforeAll
    static void readSources() throws IOException {
        sources = files(".java").stream()
                .map(ManualTest::read)
                .map(ManualTest::squeezed)
                .toList();
    }

    static List<Path> pages() throws IOException {
        return files(".md").stream().map(ROOT::relativize).toList();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyJavaBlockIsAnExcerptOfASource(Path page) {
        assertThat(JAVA_BLOCK.matcher(read(ROOT.resolve(page))).results().map(block -> block.group(1)))
                .filteredOn(block -> sources.stream().noneMatch(source -> isExcerpt(block, source)))
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsSomewhere(Path page) {
        Path from = ROOT.resolve(page);
        assertThat(LINK.matcher(read(from))
                        .results()
                        .filter(link -> !exists(from, link.group(1), link.group(2)))
                        .map(MatchResult::group))
                .isEmpty();
    }

    @Test
    void theReadmeIsShortAndListsEveryPage() throws IOException {
        String readme = read(ROOT.resolve("README.md"));
        assertThat(readme.lines()).hasSizeLessThanOrEqualTo(160);
        assertThat(pages())
                .filteredOn(page -> page.startsWith("docs"))
                .map(page -> "docs/" + page.getFileName())
                .allMatch(readme::contains);
    }

    @Test
    void theSettingsPageNamesEveryOptionOfTheBuilderAndEveryTiming() {
        Stream<String> options = Stream.of(Belay.Builder.class.getMethods())
                .filter(method -> method.getReturnType() == Belay.Builder.class)
                .map(method -> "`" + method.getName() + "(");
        assertThat(read(ROOT.resolve("docs/settings.md")))
                .contains(Stream.concat(options, Stream.of(Timing.values()).map(Timing::name))
                        .toList());
    }

    private static boolean isExcerpt(String block, String source) {
        int from = 0;
        for (String part : block.split("(?m)^\\s*// \\.\\.\\.$", -1)) {
            from = source.indexOf(squeezed(part), from);
            if (from < 0) {
                return false;
            }
        }
        return true;
    }

    private static boolean exists(Path from, String file, String anchor) {
        Path target = file.isEmpty() ? from : from.resolveSibling(file);
        return Files.exists(target)
                && (anchor == null
                        || read(target)
                                .lines()
                                .filter(line -> line.startsWith("#"))
                                .map(ManualTest::anchorOf)
                                .anyMatch(anchor::equals));
    }

    private static String anchorOf(String heading) {
        return heading.toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9 _-]", "")
                .strip()
                .replace(' ', '-');
    }

    /** The formatter wraps lines differently at another depth. */
    private static String squeezed(String code) {
        return code.replaceAll("\\s+", "");
    }

    /** Leaves out what the build writes, which another module may be changing at this moment. */
    static List<Path> files(String suffix) throws IOException {
        List<Path> found = new ArrayList<>();
        Files.walkFileTree(ROOT, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                return Stream.of("target", "node_modules", ".git").anyMatch(directory::endsWith)
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (file.toString().endsWith(suffix)) {
                    found.add(file);
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return found;
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
