package dev.belay.benchmarks.gauntlet;

import dev.belay.benchmarks.recording.Conversation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs every cell, prints the tables, and exits with 1 if Belay misses a target. */
public final class Gauntlet {
    private Gauntlet() {}

    /** The argument is the file of recorded conversations. */
    public static void main(String[] arguments) throws IOException {
        // No fault would touch a conversation that has no write.
        List<Conversation> conversations = Conversation.read(Path.of(arguments[0])).stream()
                .filter(conversation -> !conversation.writes().isEmpty())
                .toList();
        if (conversations.isEmpty()) {
            throw new IllegalArgumentException("No conversation in " + arguments[0] + " changes anything");
        }
        System.out.printf(
                "%d conversations, %d writes%n%n",
                conversations.size(),
                conversations.stream().mapToInt(each -> each.writes().size()).sum());
        Results results = run(conversations);
        System.out.print(results.markdown());
        System.exit(results.meetTheTargets() ? 0 : 1);
    }

    static Results run(List<Conversation> conversations) throws IOException {
        Path ledgers = Files.createTempDirectory("belay-gauntlet-");
        try {
            return new Results(Cell.all().stream()
                    .collect(Collectors.toMap(cell -> cell, cell -> cell.run(conversations, ledgers))));
        } finally {
            try (Stream<Path> files = Files.walk(ledgers)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
