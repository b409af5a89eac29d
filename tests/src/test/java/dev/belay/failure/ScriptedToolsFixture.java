package dev.belay.failure;

import dev.belay.Caller;
import dev.belay.HistoryEntry;
import dev.belay.Outcome;
import dev.belay.testkit.BelayExtension;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A running Belay with {@link ScriptedTools}. */
abstract class ScriptedToolsFixture {
    static final String ARGUMENTS = "{\"id\":\"A\"}";

    final ScriptedTools shop = new ScriptedTools();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(shop);

    private int conversations;

    /** In a conversation of its own, so that no earlier doubt holds it back. */
    Outcome call(String tool) {
        return kit.onBehalfOf(Caller.conversation("c-" + ++conversations)).call(tool, ARGUMENTS);
    }

    String history(Outcome outcome) {
        return kit.belay().operations().history(outcome.operationId().orElseThrow()).stream()
                .map(HistoryEntry::detail)
                .collect(Collectors.joining("\n"));
    }
}
