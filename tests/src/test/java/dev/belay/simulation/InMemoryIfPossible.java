package dev.belay.simulation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDirFactory;

/**
 * Makes a temporary directory in Linux's file system in memory, if that has room, and otherwise on disk. A simulated crash never
 * loses what the operating system holds, so waiting for a disk would prove nothing.
 */
final class InMemoryIfPossible implements TempDirFactory {
    private static final Path MEMORY = Path.of("/dev/shm");
    private static final long ROOM_FOR_A_LONG_RUN = 2L << 30;

    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext context) throws IOException {
        return Files.isWritable(MEMORY) && MEMORY.toFile().getUsableSpace() > ROOM_FOR_A_LONG_RUN
                ? Files.createTempDirectory(MEMORY, "belay-")
                : Files.createTempDirectory("belay-");
    }
}
