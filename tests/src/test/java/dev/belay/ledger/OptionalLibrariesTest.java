package dev.belay.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.LedgerException;
import dev.belay.Outcome;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolSet;
import dev.belay.support.Postgres;
import java.io.BufferedReader;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** An application may exclude SQLite's driver or LangChain4j. Each case runs in a JVM that lacks the library. */
class OptionalLibrariesTest {
    @TempDir
    Path directory;

    @Test
    void readsNeedNoSqlite() throws Exception {
        assertThat(runWithout("sqlite-jdbc", "")).containsExactly("SUCCEEDED", "SUCCEEDED", "2 calls");
    }

    @Test
    void aPostgresLedgerNeedsNoSqlite() throws Exception {
        assertThat(runWithout("sqlite-jdbc", Postgres.shared().newDatabase().url()))
                .containsExactly("SUCCEEDED", "ALREADY_DONE", "1 calls");
    }

    @Test
    void aLedgerInAFileNamesTheMissingDriver() throws Exception {
        Path file = directory.resolve("belay.db");

        assertThat(runWithout("sqlite-jdbc", file.toString()))
                .singleElement()
                .asString()
                .contains("Add org.xerial:sqlite-jdbc");
        assertThat(file).doesNotExist();
    }

    @Test
    void aSideEffectNeedsNoLangChain4j() throws Exception {
        assertThat(runWithout("langchain4j", directory.resolve("belay.db").toString()))
                .containsExactly("SUCCEEDED", "ALREADY_DONE", "1 calls");
    }

    private static List<String> runWithout(String library, String ledger) throws Exception {
        List<String> all = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
        List<String> kept = all.stream()
                .filter(entry -> !new File(entry).getName().startsWith(library))
                .toList();
        assertThat(kept).hasSizeLessThan(all.size());
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        String.join(File.pathSeparator, kept),
                        Application.class.getName(),
                        ledger)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try (BufferedReader output = child.inputReader(StandardCharsets.UTF_8)) {
            return output.lines().toList();
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    static final class Application {
        private Application() {}

        /** Takes a JDBC URL, a path, or nothing for an application that only reads. */
        public static void main(String[] arguments) {
            String ledger = arguments[0];
            AtomicInteger calls = new AtomicInteger();
            ToolEffect effect = ledger.isEmpty() ? ToolEffect.readOnly() : ToolEffect.sideEffect();
            ToolSet tools = () -> List.of(ToolDefinition.builder("ring", effect)
                    .description("Ring the bell")
                    .returns(Integer.class)
                    .calling((values, attempt) -> calls.incrementAndGet()));
            Belay.Builder builder = Belay.builder().tools(tools);
            if (ledger.startsWith("jdbc:")) {
                PGSimpleDataSource database = new PGSimpleDataSource();
                database.setUrl(ledger);
                builder.ledger(database);
            } else if (!ledger.isEmpty()) {
                builder.ledger(Path.of(ledger));
            }
            try (Belay belay = builder.build()) {
                for (int turn = 0; turn < 2; turn++) {
                    Outcome outcome = belay.run(Caller.conversation("c"), task -> task.call("ring", "{}"));
                    System.out.println(outcome.status());
                }
                System.out.println(calls + " calls");
            } catch (LedgerException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
