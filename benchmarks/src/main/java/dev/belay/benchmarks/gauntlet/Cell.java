package dev.belay.benchmarks.gauntlet;

import dev.belay.benchmarks.recording.Conversation;
import dev.belay.benchmarks.recording.Conversation.Call;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One contender against one fault on one kind of service. */
record Cell(Offer offer, Fault fault, Contender.Kind kind) {
    private static final Duration USER_TYPES = Duration.ofSeconds(20);
    private static final Duration USER_WAITS = Duration.ofMinutes(1);
    private static final Duration USER_WAITS_WHEN_ASKED = Duration.ofMinutes(15);
    private static final String REQUEST_TO_WAIT = "please do not repeat it. We are finding out.";
    private static final int USER_ASKS_AGAIN = 2;
    /** Long enough for every late request to land, and for every doubt to be settled or sent to review. */
    private static final Duration AFTERMATH = Duration.ofMinutes(20);

    static List<Cell> all() {
        List<Cell> cells = new ArrayList<>();
        for (Offer offer : Offer.values()) {
            for (Fault fault : Fault.values()) {
                for (Contender.Kind kind : offer.contenders()) {
                    cells.add(new Cell(offer, fault, kind));
                }
            }
        }
        return cells;
    }

    /** Plays the conversations one after another. Belay's ledger goes in the directory. */
    Score run(List<Conversation> conversations, Path directory) {
        VirtualClock clock = new VirtualClock();
        Airline airline = new Airline(fault, offer, clock);
        Set<String> tools = conversations.stream()
                .flatMap(conversation -> conversation.calls().stream())
                .map(Call::name)
                .collect(Collectors.toCollection(TreeSet::new));
        try (Contender contender = kind.isBelay()
                ? new Guarded(airline, clock, tools, directory.resolve(offer + "-" + fault + "-" + kind + ".db"))
                : new Peer(airline, clock, tools, kind == Contender.Kind.FAILSAFE)) {
            Score total = Score.NONE;
            for (Conversation conversation : conversations) {
                Model model = new Model(airline, contender, clock, kind == Contender.Kind.HEEDED);
                total = total.plus(play(conversation, airline, contender, model));
            }
            return total;
        }
    }

    private Score play(Conversation conversation, Airline airline, Contender contender, Model model) {
        int requestsBefore = airline.requests();
        airline.begin(conversation);
        talk(conversation, contender, model);
        contender.idle(AFTERMATH);

        boolean person = model.isStuck() || contender.callsForAPerson(conversation.run());
        List<Call> writes = conversation.writes();
        int completed = count(
                writes,
                write -> !person
                        && model.confirmed.contains(write)
                        && airline.account(write).isDoneOnce());
        return new Score(
                1,
                writes.size(),
                completed,
                count(writes, write -> airline.account(write).isDuplicated()),
                count(writes, write -> airline.account(write).isDuplicatedByTheClient()),
                model.misreported.size(),
                completed == writes.size() ? 1 : 0,
                person ? 1 : 0,
                airline.requests() - requestsBefore);
    }

    private void talk(Conversation conversation, Contender contender, Model model) {
        Contender.Assistant assistant = contender.assistant(
                model,
                MessageWindowChatMemory.builder()
                        .id(conversation.run())
                        .maxMessages(1000)
                        .build());
        for (List<Call> turn : conversation.turns()) {
            model.plan(turn);
            String answer = assistant.chat("Go on.");
            // The user's patience is for each write, since each write of a turn meets a fault of its own.
            int inVain = 0;
            while (model.isStuck() && inVain < USER_ASKS_AGAIN) {
                int confirmed = model.confirmed.size();
                boolean waits = kind == Contender.Kind.HEEDED && answer.contains(REQUEST_TO_WAIT);
                contender.idle(waits ? USER_WAITS_WHEN_ASKED : USER_WAITS);
                answer = assistant.chat("Please try again.");
                inVain = model.confirmed.size() > confirmed ? 0 : inVain + 1;
            }
            if (model.isStuck()) {
                return;
            }
            contender.idle(USER_TYPES);
        }
    }

    private static int count(List<Call> writes, Predicate<Call> test) {
        return (int) writes.stream().filter(test).count();
    }
}
