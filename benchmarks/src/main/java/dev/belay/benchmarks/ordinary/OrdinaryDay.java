package dev.belay.benchmarks.ordinary;

import dev.belay.Belay;
import dev.belay.OperationState;
import dev.belay.benchmarks.ordinary.AirlineTools.BookingException;
import dev.belay.benchmarks.ordinary.Tally.Count;
import dev.belay.benchmarks.recording.Conversation;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.service.AiServices;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plays the conversations under each setup, prints the table, and exits with 1 if Belay misses a target. */
public final class OrdinaryDay {
    private static final Duration USER_TYPES = Duration.ofSeconds(20);

    private final List<Conversation> conversations;
    private final AirlineTools tools;
    private final VirtualClock clock = new VirtualClock();
    private final Tally tally = new Tally();

    interface Assistant {
        String chat(String message);
    }

    private OrdinaryDay(List<Conversation> conversations) {
        this.conversations = conversations;
        tools = new AirlineTools(conversations);
    }

    /** The arguments are the file of recorded conversations, and an empty directory for the ledgers. */
    public static void main(String[] arguments) throws IOException {
        List<Conversation> conversations = Conversation.read(Path.of(arguments[0]));
        System.out.printf(
                "%d conversations, %d turns, %d calls, %d of them refused%n%n",
                conversations.size(),
                conversations.stream().mapToInt(each -> each.turns().size()).sum(),
                conversations.stream().mapToInt(each -> each.calls().size()).sum(),
                conversations.stream()
                        .flatMap(each -> each.calls().stream())
                        .filter(Conversation.Call::wasRefused)
                        .count());
        printRow("Setup", count -> count.label);
        printRow("---", count -> "--:");
        Map<Count, List<String>> misses = Map.of();
        for (Setup setup : Setup.values()) {
            Tally tally = run(setup, conversations, Path.of(arguments[1]));
            printRow(setup.label, count -> String.valueOf(tally.of(count)));
            misses = setup == Setup.SUBJECTS ? tally.misses() : misses;
        }
        System.out.printf("%nWith subjects, the targets are %s.%n", misses.isEmpty() ? "met" : "MISSED: " + misses);
        System.exit(misses.isEmpty() ? 0 : 1);
    }

    private static void printRow(String first, Function<Count, String> cell) {
        System.out.println(
                Stream.of(Count.values()).map(cell).collect(Collectors.joining(" | ", "| " + first + " | ", " |")));
    }

    static Tally run(Setup setup, List<Conversation> conversations, Path ledgers) {
        OrdinaryDay day = new OrdinaryDay(conversations);
        if (setup == Setup.PLAIN) {
            day.play(() -> AiServices.builder(Assistant.class).tools(day.tools.forLangChain4j()));
        } else {
            day.playOnBelay(setup, ledgers.resolve(setup + ".db"));
        }
        return day.tally;
    }

    private void playOnBelay(Setup setup, Path ledger) {
        Belay.Builder builder = Belay.builder()
                .ledger(ledger)
                .tools(tools.forBelay(setup == Setup.SUBJECTS))
                .time(clock)
                .executor(Runnable::run)
                .withoutBackgroundRecovery();
        if (setup != Setup.UNDECLARED) {
            builder.rejectOn(BookingException.class);
        }
        try (Belay belay = builder.build()) {
            play(() -> BelayAiServices.builder(Assistant.class, belay));
            Stream.of(OperationState.values())
                    .filter(OperationState::isInDoubt)
                    .flatMap(state -> belay.operations().list(state).stream())
                    .forEach(operation -> tally.add(Count.REVIEWS, operation.label()));
        }
    }

    private void play(Supplier<AiServices<Assistant>> services) {
        for (Conversation conversation : conversations) {
            Replay model = new Replay(tools, tally);
            Assistant assistant = services.get()
                    .chatModel(model)
                    .chatMemory(MessageWindowChatMemory.builder()
                            .id(conversation.run())
                            .maxMessages(1000)
                            .build())
                    .build();
            for (int turn = 0; turn < conversation.turns().size(); turn++) {
                model.play(
                        conversation.run() + " turn " + (turn + 1),
                        conversation.turns().get(turn),
                        assistant::chat);
                clock.advance(USER_TYPES);
            }
        }
    }
}
