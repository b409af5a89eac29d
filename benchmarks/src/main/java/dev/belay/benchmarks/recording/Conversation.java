package dev.belay.benchmarks.recording;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * One recorded conversation of tau-bench's airline agent.
 *
 * @param turns for each of the user's messages, the calls that the model then made
 */
public record Conversation(String run, List<List<Call>> turns) {
    public static final String ESCALATION = "transfer_to_human_agents";
    private static final List<String> CHANGING_VERBS = List.of("book_", "cancel_", "send_", "update_");

    /** A call, and what the airline answered. */
    public record Call(String id, String name, String arguments, String result) {
        public boolean wasRefused() {
            return result.startsWith("Error");
        }

        /** Whether it changed something. */
        public boolean isWrite() {
            return changes(name) && !wasRefused();
        }
    }

    public static boolean changes(String tool) {
        return CHANGING_VERBS.stream().anyMatch(tool::startsWith);
    }

    public static List<Conversation> read(Path file) throws IOException {
        return new ObjectMapper()
                .readerFor(Conversation.class)
                .<Conversation>readValues(Files.readString(file))
                .readAll();
    }

    public List<Call> calls() {
        return turns.stream().flatMap(List::stream).toList();
    }

    public List<Call> writes() {
        return calls().stream().filter(Call::isWrite).toList();
    }
}
