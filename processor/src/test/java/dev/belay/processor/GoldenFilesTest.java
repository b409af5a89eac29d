package dev.belay.processor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pins the generated source. After a deliberate change, run with {@code -Dgolden.refresh} and review the diff. */
class GoldenFilesTest {
    private static final Path GOLDEN = Path.of("src/test/resources/golden");

    @ParameterizedTest
    @ValueSource(strings = {"Billing", "Orders", "Shipping"})
    void writesTheWrapperAsPinnedAndWithoutWarnings(String name, @TempDir Path directory) throws IOException {
        String written = new Javac(directory)
                .file(name, Files.readString(GOLDEN.resolve(name + ".java")))
                .compiles()
                .wrapper("Belay" + name);

        Path pinned = GOLDEN.resolve("Belay" + name + ".java");
        if (Boolean.getBoolean("golden.refresh")) {
            Files.writeString(pinned, written);
        }
        assertThat(written).isEqualToNormalizingNewlines(Files.readString(pinned));
    }
}
