package dev.belay.compatibility.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plants changes in a small API, whose one type is {@code A}. */
class ApiCheckTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            public interface A { void a(); }          | public interface A { void a(); void a(int i); }         | A
            public interface A { void a(); }          | public interface A { void b(); }                        | A A.a
            public record A(int a) {}                 | public final class A { A() {} public int a() { return 0; } } | A
            public record A(int a) {}                 | public final class A { A() {} }                         | A A.a
            public record A(int a) {}                 | public record A(int a, int b) {}                        | A
            public class A {}                         | public final class A {}                                 | A
            public class A {}                         | class A {}                                              | A.*
            public class A { public class B {} }      | public class A {}                                       | A.B.*
            public class A { public void a() {} }     | public class A { void a() {} }                          | A.a
            public interface A { void a(); }          | public interface A { void a() throws Exception; }       | A.a
            public interface A { List<String> a(); }  | public interface A { List<Integer> a(); }               | A.a
            public enum A { X, Y }                    | public enum A { X }                                     | A.Y
            public enum A { X }                       | public enum A { X, Y }                                  | A
            public @interface A {}                    | public @interface A { int a(); }                        | A
            public @interface A {}                    | public @interface A { int a() default 0; }              | ''
            public interface A {}                     | public interface A { default void a() {} }              | ''
            public final class A {}                   | public final class A { public void a() {} }             | ''
            class A { public void a() {} }            | class A {}                                              | ''
            """)
    void aBreakFailsUntilItIsListed(String released, String today, String names) throws IOException {
        List<String> quoted = names.isEmpty() ? List.of() : List.of(("`" + names.replace(" ", "` `") + "`").split(" "));
        build("released", "dev.belay", released);
        build("today", "dev.belay", today);

        assertThat(problems("")).map(problem -> problem.split(" ", 2)[0]).isEqualTo(quoted);
        assertThat(problems(listing(String.join(", ", quoted)))).isEmpty();
    }

    @Test
    void internalPackagesMayChange() throws IOException {
        build("released", "dev.belay.internal.ledger", "public interface A { void a(); }");
        build("today", "dev.belay.internal.ledger", "public interface A {}");

        assertThat(problems("")).isEmpty();
    }

    @Test
    void onlyTheFirstColumnOfTheUnreleasedTableAccepts() throws IOException {
        build("released", "dev.belay", "public interface A { void a(); }");
        build("today", "dev.belay", "public interface A {}");
        String elsewhere = listing("| `A.a`") + "### Other\n| `A.a` |\n";
        String earlier = "## Unreleased\n" + listing("`A.a`").replace("Unreleased", "0.1.0");

        assertThat(problems(elsewhere)).singleElement().asString().startsWith("`A.a` breaks");
        assertThat(problems(earlier)).singleElement().asString().startsWith("`A.a` breaks");
    }

    @Test
    void aListedNameThatIsNoBreakFails() throws IOException {
        build("released", "dev.belay", "public interface A {}");
        build("today", "dev.belay", "public interface A {}");

        assertThat(problems(listing("`A`"))).containsExactly("`A` is no break. Take it out of CHANGELOG.md.");
    }

    private static String listing(String names) {
        return "## Unreleased\n### Breaks of the API\n| " + names + " | Why | The upgrade step |\n";
    }

    private List<String> problems(String changelog) throws IOException {
        return ApiCheck.problems(directory.resolve("released"), directory.resolve("today"), List.of(), changelog);
    }

    private void build(String side, String packageName, String type) throws IOException {
        Path classes = Files.createDirectory(directory.resolve(side + "-classes"));
        Path source = Files.writeString(
                classes.resolve("A.java"), "package " + packageName + "; import java.util.List; " + type);
        Path jar = Files.createDirectory(directory.resolve(side)).resolve("a.jar");
        run(
                "javac",
                "-proc:none",
                "--release",
                "17",
                "-cp",
                classes.toString(),
                "-d",
                classes.toString(),
                source.toString());
        run("jar", "-cf", jar.toString(), "-C", classes.toString(), "dev");
    }

    private static void run(String tool, String... arguments) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }
}
