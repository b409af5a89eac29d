package dev.belay.benchmarks.gauntlet;

import dev.belay.benchmarks.recording.Conversation;
import dev.belay.benchmarks.recording.Conversation.Call;
import dev.belay.testkit.VirtualClock;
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
        try (Contender contender = kind == Contender.Kind.BELAY
                ? new Guarded(airline, clock, tools, directory.resolve(offer + "-" + fault + "-" + kind + ".db"))
                : new Peer(airline, clock, tools, kind == Contender.Kind.FAILSAFE)) {
            Score total = Score.NONE;
            for (Conversation conversation : conversations) {
                total = total.plus(play(conversation, airline, contender, clock));
            }
            return total;
        }
    }

    private Score play(Conversation conversation, Airline airline, Contender contender, VirtualClock clock) {
        Model model = new Model(airline, contender, clock);
        User user = new User(conversation, contender, model, clock);
        int requestsBefore = airline.requests();
        airline.begin(conversation);
        user.talk();
        contender.idle(AFTERMATH);

        boolean person = model.isStuck() || contender.callsForAPerson(conversation.run());
        List<Call> writes = conversation.writes();
        int completed = count(
                writes,
                write -> !person
                        && model.confirmed.contains(write)
                        && airline.account(write).isDoneOnce());
        boolean isComplete = completed == writes.size();
        return new Score(
                1,
                writes.size(),
                completed,
                count(writes, write -> airline.account(write).isDuplicated()),
                count(writes, write -> airline.account(write).isDuplicatedByTheClient()),
                model.misreported.size(),
                isComplete ? 1 : 0,
                isComplete && user.longestWait().isZero() ? 1 : 0,
                user.longestWait(),
                person ? 1 : 0,
                airline.requests() - requestsBefore);
    }

    private static int count(List<Call> writes, Predicate<Call> test) {
        return (int) writes.stream().filter(test).count();
    }
}
