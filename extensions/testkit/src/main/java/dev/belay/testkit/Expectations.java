package dev.belay.testkit;

import static java.util.stream.Collectors.joining;

import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Page;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AssertionFailureBuilder;

/**
 * Assertions on a {@link BelayExtension}. Each checks at once, and a failure lists every attempt that was made.
 * Thread-safe.
 */
public final class Expectations {
    private final BelayExtension kit;

    Expectations(BelayExtension kit) {
        this.kit = kit;
    }

    /** Belay made this many attempts of the tool, those that a fault stopped included. */
    public Expectations attempts(String tool, int count) {
        return equal(
                "attempts of " + tool, count, kit.saboteur().deliveries(tool).size());
    }

    /**
     * The real tool ran to its end this many times. A service that honours keys may have made fewer changes, so count
     * there too.
     */
    public Expectations completions(String tool, int count) {
        int completions = kit.saboteur().deliveries(tool).stream()
                .mapToInt(Delivery::completions)
                .sum();
        return equal("completed runs of " + tool, count, completions);
    }

    /** The tool was attempted, and always under the same idempotency key. */
    public Expectations oneKey(String tool) {
        long keys = kit.saboteur().deliveries(tool).stream()
                .map(Delivery::key)
                .distinct()
                .count();
        return equal("keys sent by " + tool, 1L, keys);
    }

    /** The ledger holds exactly these operations of the tool, oldest first. */
    public Expectations operations(String tool, OperationState... states) {
        OperationQuery query =
                OperationQuery.all().withTool(kit.saboteur().tool(tool).name());
        List<OperationState> found = new ArrayList<>();
        while (true) {
            Page<Operation> page = kit.belay().operations().list(query);
            page.items().forEach(operation -> found.add(operation.state()));
            if (page.next().isEmpty()) {
                return equal("operations of " + tool, List.of(states), found);
            }
            query = query.withAfter(page.next().get());
        }
    }

    /** The present caller has yet to confirm exactly the actions with these labels, in their language, oldest first. */
    public Expectations awaitingConfirmation(String... labels) {
        List<String> found =
                kit.confirmations().list().stream().map(Operation::label).toList();
        return equal("actions that await confirmation", List.of(labels), found);
    }

    /** Belay waited once for each of these, and at least that long; the rest is jitter. */
    public Expectations waitsOfAtLeast(Duration... floors) {
        List<Duration> waits = kit.clock().waits();
        boolean holds = waits.size() == floors.length
                && IntStream.range(0, floors.length).allMatch(i -> waits.get(i).compareTo(floors[i]) >= 0);
        return check(holds, "Expected waits of at least " + List.of(floors) + ", but they were " + waits);
    }

    /** Belay never waited. */
    public Expectations noWaits() {
        return equal("waits", List.of(), kit.clock().waits());
    }

    /** The scripted model was sent each of these texts, in a note, a tool result, or a system or user message. */
    public Expectations modelSaw(String... texts) {
        String seen = seen();
        for (String text : texts) {
            check(seen.contains(text), "The model never saw \"" + text + "\". It saw:\n" + seen);
        }
        return this;
    }

    /** The scripted model was asked, and was sent none of these texts. */
    public Expectations modelNeverSaw(String... texts) {
        String seen = seen();
        for (String text : texts) {
            check(!seen.contains(text), "The model saw \"" + text + "\":\n" + seen);
        }
        return this;
    }

    Expectations equal(String what, Object expected, Object actual) {
        if (!expected.equals(actual)) {
            AssertionFailureBuilder.assertionFailure()
                    .reason("Expected " + what + " to be " + expected + ", but found " + actual + kit.account())
                    .expected(expected)
                    .actual(actual)
                    .includeValuesInMessage(false)
                    .buildAndThrow();
        }
        return this;
    }

    Expectations check(boolean holds, String problem) {
        if (!holds) {
            AssertionFailureBuilder.assertionFailure()
                    .reason(problem + kit.account())
                    .buildAndThrow();
        }
        return this;
    }

    private String seen() {
        if (kit.model().requests().isEmpty()) {
            throw new AssertionError("The kit's model was never asked; use chat(), or give your assistant model()");
        }
        return kit.model().requests().stream()
                .flatMap(request -> request.messages().stream())
                .flatMap(Expectations::textSentIn)
                .distinct()
                .collect(joining("\n"));
    }

    private static Stream<String> textSentIn(ChatMessage message) {
        if (message instanceof SystemMessage system) {
            return Stream.of(system.text());
        }
        if (message instanceof ToolExecutionResultMessage result) {
            return Stream.of(result.text());
        }
        if (message instanceof UserMessage user) {
            return user.contents().stream()
                    .filter(TextContent.class::isInstance)
                    .map(content -> ((TextContent) content).text());
        }
        return Stream.empty();
    }
}
