package dev.belay.benchmarks.wide;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Turns through an assistant, whose model takes no time. */
final class Turns {
    private static final String ITEMS = InstantTools.json(InstantTools.items(5));
    private static final int WORDS_FOR_A_CALL = 50;

    private final Belay belay;
    private final InstantTools shop;
    private int conversations;

    private Turns(Belay belay, InstantTools shop) {
        this.belay = belay;
        this.shop = shop;
    }

    static void inEachStyle(Path scratch) throws Exception {
        InstantTools shop = new InstantTools();
        try (Belay belay = Database.sqlite(scratch).belay().tools(shop).build()) {
            Turns turns = new Turns(belay, shop);
            for (Style style : Style.values()) {
                Table.compare(style.label + ", a turn of %s calls", 10, calls -> turns.turn(style, calls));
            }
        }
    }

    static void inALongConversation(Path scratch) throws Exception {
        InstantTools shop = new InstantTools();
        try (Belay belay = Database.sqlite(scratch).belay().tools(shop).build()) {
            Turns turns = new Turns(belay, shop);
            Table.compare(
                    "A conversation of %s turns, with a window of 40 messages",
                    50, count -> Cost.of(() -> turns.converse(count, 40)));
            Table.compare(
                    "A turn after %s turns, with no window",
                    50,
                    count -> Cost.median(
                            turns.converse(count + 11, Integer.MAX_VALUE).subList(count, count + 11)));
        }
    }

    private Cost turn(Style style, int calls) throws Exception {
        String answer = "word ".repeat(WORDS_FOR_A_CALL * calls);
        Assistant assistant =
                new Puppet(question -> readsAndAWrite(question, calls - 1), answer).assistant(belay, 1000);
        return Cost.typical(() -> {
            Caller caller = newCaller();
            ask(style, assistant, caller, "Hello", answer);
            assistant.evictChatMemory(caller);
        });
    }

    private List<Cost> converse(int turns, int window) throws Exception {
        String answer = "word ".repeat(WORDS_FOR_A_CALL);
        Assistant assistant = new Puppet(question -> readsAndAWrite(question, 1), answer).assistant(belay, window);
        Caller caller = newCaller();
        List<Cost> costs = new ArrayList<>();
        for (int turn = 0; turn < turns; turn++) {
            String question = "Question " + turn;
            costs.add(Cost.of(() -> ask(Style.BLOCKING, assistant, caller, question, answer)));
        }
        return costs;
    }

    private void ask(Style style, Assistant assistant, Caller caller, String question, String answer) {
        int orders = shop.orders.get();
        Wide.expect(answer, style.ask(assistant, caller, question).join());
        Wide.expect(orders + 1, shop.orders.get());
    }

    private Caller newCaller() {
        return Caller.conversation("c-" + conversations++);
    }

    private static List<ToolExecutionRequest> readsAndAWrite(String question, int reads) {
        return Stream.concat(
                        Stream.generate(() -> ScriptedModel.call("inStock", "{\"items\":" + ITEMS + "}"))
                                .limit(reads),
                        Stream.of(ScriptedModel.call("order", InstantTools.orderOf(question, ITEMS))))
                .toList();
    }
}
