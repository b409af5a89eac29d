package dev.belay.testkit;

import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.Caller;
import dev.belay.Confirmations;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.Timing;
import dev.belay.langchain4j.BelayAiServices;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A {@link Belay} for one test, with a temporary ledger, a virtual clock, seeded jitter, a scripted model, and recovery
 * that runs only when asked. Register it on an instance field; it starts at first use. Outside JUnit, close it.
 * Thread-safe.
 *
 * <pre>{@code
 * @RegisterExtension
 * final BelayExtension kit = new BelayExtension().tools(new Billing(gateway));
 * }</pre>
 */
public final class BelayExtension implements AfterEachCallback, AutoCloseable {
    private final VirtualClock clock = new VirtualClock();
    private final ScriptedModel model = new ScriptedModel();
    // One for all restarts, so that a restart does not draw the same numbers again.
    private final Random random = new Random(1);
    private final Saboteur saboteur = new Saboteur();
    private final Queue<BelayEvent> events = new ConcurrentLinkedQueue<>();
    private final Queue<String> messages = new ConcurrentLinkedQueue<>();
    private final Map<Caller, ChatMemory> memories = new ConcurrentHashMap<>();

    private final List<Consumer<Belay.Builder>> settings = new ArrayList<>();
    private final List<Run> crashed = new ArrayList<>();
    private @Nullable Path directory;
    private @Nullable Run run;
    private boolean closed;
    private volatile Caller caller = Caller.conversation("test");

    private record Run(Belay belay, Lifetime lifetime) {
        void close() {
            lifetime.end(belay::close);
        }
    }

    interface Assistant {
        String chat(String message);
    }

    /** Adds tools, as {@code Belay.Builder.tools} does. */
    public BelayExtension tools(Object... tools) {
        return configure(builder -> builder.tools(tools));
    }

    /** Adds settings, which outrank the kit's own and apply again at each restart. Call it before first use. */
    public synchronized BelayExtension configure(Consumer<Belay.Builder> setting) {
        if (run != null) {
            throw new IllegalStateException("Belay is running; add tools and settings first, or after restart()");
        }
        settings.add(setting);
        return this;
    }

    /** Says for whom {@link #call} and {@link #chat} act from now on. The default is the conversation {@code "test"}. */
    public BelayExtension onBehalfOf(Caller caller) {
        this.caller = caller;
        return this;
    }

    /** The running instance. A restart replaces it, so do not keep it. */
    public Belay belay() {
        return run().belay();
    }

    /** Belay's time, which lasts through restarts. */
    public VirtualClock clock() {
        return clock;
    }

    /** The model behind {@link #chat}, whose requests {@link #expect()} reads. */
    public ScriptedModel model() {
        return model;
    }

    /** What Belay has told its listeners, over all restarts. */
    public List<BelayEvent> events() {
        return List.copyOf(events);
    }

    /** Calls a tool with no model, as one task. */
    public Outcome call(String tool, String arguments) {
        try (Task task = belay().task(caller)) {
            Outcome outcome = task.call(tool, arguments);
            outcome.message().ifPresent(message -> messages.add("the caller got: " + message));
            return outcome;
        }
    }

    /** Sends a message to an assistant that has {@link #model()}, every tool, and a memory for each caller. */
    public String chat(String message) {
        Caller asking = caller;
        ChatMemory memory =
                memories.computeIfAbsent(asking, unused -> MessageWindowChatMemory.withMaxMessages(Integer.MAX_VALUE));
        Assistant assistant = BelayAiServices.builder(Assistant.class, belay())
                .caller(() -> asking)
                .chatModel(model)
                .chatMemory(memory)
                .build();
        try {
            return assistant.chat(message);
        } finally {
            model.rethrowOverrun();
        }
    }

    /** The present caller's open questions, to answer as a button would. To answer in words, {@link #chat} a yes or a no. */
    public Confirmations confirmations() {
        return belay().confirmations(caller);
    }

    /**
     * Makes the tool's next attempts fail, one fault each. Later attempts run normally. A fault that no attempt has met
     * by the end fails the test, which would otherwise pass without having tried what it set out to.
     */
    public BelayExtension inject(String tool, Fault... faults) {
        saboteur().inject(tool, List.of(faults));
        return this;
    }

    /** Lets every request delayed by {@link Fault#lateCommit()} arrive. As in life, nobody hears a refusal. */
    public void commitLate() {
        for (Delivery delivery : saboteur.deliveries()) {
            try {
                delivery.arriveIfDelayed();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return;
            } catch (Exception refused) {
                // It shows in the account.
            }
        }
    }

    /** Lets this much time pass, then runs one pass of recovery. */
    public void recoverAfter(Duration duration) {
        Belay belay = belay();
        clock.advance(duration);
        belay.operations().recover();
    }

    /** Closes Belay. The next use opens a new one on the same ledger, clock, tools and chat memory. */
    public synchronized void restart() {
        if (run != null) {
            run.close();
            run = null;
        }
    }

    /**
     * Runs the work, and kills the application as the tool's next attempt ends, before Belay records how it ended. The
     * next use opens a new Belay, as after {@link #restart()}. The dead one's lease lapses as the clock moves.
     */
    public void crashDuring(String tool, Runnable work) {
        Run doomed = run();
        saboteur.crashAfterNextAttempt(tool);
        CompletableFuture<Void> finished = CompletableFuture.runAsync(work, ScriptedStream::onOwnThread);
        CompletableFuture<Void> died = doomed.lifetime().crashed();
        try {
            CompletableFuture.anyOf(died, finished).join();
        } finally {
            saboteur.spare(tool);
        }
        if (!died.isDone()) {
            throw new AssertionError("The work ended without an attempt of " + tool + ", so nothing crashed");
        }
        synchronized (this) {
            crashed.add(doomed);
            run = null;
        }
    }

    /** Starts a chain of assertions on what has happened. */
    public Expectations expect() {
        return new Expectations(this);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        try {
            model.rethrowOverrun();
            // A test that has already failed or was skipped has a better reason.
            if (context.getExecutionException().isEmpty()) {
                requireFaultsMet();
            }
        } finally {
            close();
        }
    }

    /** Closes Belay and deletes the ledger. */
    @Override
    public synchronized void close() {
        closed = true;
        restart();
        crashed.forEach(Run::close);
        crashed.clear();
        if (directory != null) {
            delete(directory);
            directory = null;
        }
    }

    void requireFaultsMet() {
        saboteur.deliveries().forEach(Delivery::requireFaultCarriedOut);
        Map<String, List<Fault>> unmet = saboteur.unmet();
        if (!unmet.isEmpty()) {
            throw new AssertionError("No attempt met the injected faults " + unmet + account());
        }
    }

    /** What has happened, a line each, to explain a failure. */
    String account() {
        Stream<String> calls = calls().stream()
                .map(call -> call.subject() + " ended as " + call.status() + ", " + call.effect()
                        + call.failureClass().map(value -> ", " + value).orElse(""));
        Stream<String> results = model.requests().stream()
                .flatMap(request -> request.messages().stream())
                .filter(ToolExecutionResultMessage.class::isInstance)
                .map(result -> "the model got: " + ((ToolExecutionResultMessage) result).text())
                .distinct();
        return Stream.of(saboteur.deliveries().stream(), calls, messages.stream(), results)
                .flatMap(lines -> lines.map(line -> "\n  " + line))
                .collect(Collectors.joining());
    }

    List<BelayEvent.Called> calls() {
        return events.stream()
                .filter(BelayEvent.Called.class::isInstance)
                .map(BelayEvent.Called.class::cast)
                .toList();
    }

    Saboteur saboteur() {
        run();
        return saboteur;
    }

    private synchronized Run run() {
        if (closed) {
            throw new IllegalStateException(
                    "This BelayExtension is closed. It serves one test, so register it on an instance field.");
        }
        if (run == null) {
            Lifetime lifetime = new Lifetime(clock);
            Belay.Builder builder = Belay.builder()
                    .ledger(directory().resolve("belay.db"))
                    .time(lifetime)
                    .executor(lifetime)
                    .timing(Timing.DRAIN, Duration.ofSeconds(1)) // the one wait that is real
                    .random(random)
                    .withoutBackgroundRecovery()
                    .listener(events::add)
                    .decorateTools(tool -> saboteur.wrap(tool, lifetime));
            settings.forEach(setting -> setting.accept(builder));
            run = new Run(builder.build(), lifetime);
        }
        return run;
    }

    private Path directory() {
        try {
            if (directory == null) {
                directory = Files.createTempDirectory("belay-test");
            }
            return directory;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot create a temporary ledger", e);
        }
    }

    private static void delete(Path directory) {
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.deleteIfExists(file);
            }
            Files.delete(directory);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot delete the temporary ledger in " + directory, e);
        }
    }
}
