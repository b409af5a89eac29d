package dev.belay.langchain4j;

import static dev.belay.testkit.ScriptedModel.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Attempt;
import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.Budget;
import dev.belay.ContextCarrier;
import dev.belay.FailureClass;
import dev.belay.Policy;
import dev.belay.Timing;
import dev.belay.ToolFailure;
import dev.belay.Waits;
import dev.belay.annotations.ReadOnly;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The reads that follow one another in a reply share a worker, and each keeps its own deadline, retries and place. */
class ConsecutiveReadsTest extends Fixture {
    private static final Duration DEADLINE = Policy.defaults().deadline();

    private final Library library = new Library();
    private final AtomicInteger handOffs = new AtomicInteger();

    record Shelf(String name) {
        static final List<String> BOUND = new CopyOnWriteArrayList<>();

        Shelf {
            BOUND.add(name);
        }
    }

    class Library {
        final Semaphore entered = new Semaphore(0);
        final CompletableFuture<String> unstuck = new CompletableFuture<>();

        @Tool
        @ReadOnly
        String browse(Shelf shelf) {
            return shelf.name();
        }

        @Tool
        @ReadOnly
        String read(String title, Attempt attempt) {
            shop.runs.add(title);
            return switch (title) {
                case "stuck" -> {
                    entered.release();
                    // This ignores interrupts, as a read from a socket does.
                    yield unstuck.join();
                }
                case "flaky" -> {
                    if (attempt.number() == 1) {
                        throw ToolFailure.http(503, Map.of(), "");
                    }
                    yield title;
                }
                case "slow" -> {
                    clock.advance(Duration.ofSeconds(7));
                    yield title;
                }
                case "interrupting" -> {
                    Thread.currentThread().interrupt();
                    yield title;
                }
                case "broken" -> throw new StackOverflowError();
                case "time" -> attempt.remaining().toString();
                default -> title;
            };
        }
    }

    @AfterEach
    void freeTheWorker() {
        library.unstuck.complete("late");
    }

    @Test
    void theyTakeOneHandOffAndKeepTheirOrderAroundAPayment() {
        openLibrary(builder -> builder);
        model.calls(read("a"), read("b"), read("c"), call("pay", B1), read("d"), read("e"))
                .says("Done.");

        assistant().build().blocking("Read");

        assertThat(shop.runs).containsExactly("a", "b", "c", "B1", "d", "e");
        assertThat(shown()).containsExactly("a", "b", "c", "paid B1", "d", "e");
        // Two requests to the model, the payment, and the reads on each side of it.
        assertThat(handOffs).hasValue(5);
    }

    @Test
    void eachHasItsOwnDeadlineAndDuration() {
        openLibrary(builder -> builder);
        asks("a", "slow", "time");

        assistant().build().blocking("Read");

        assertThat(shown()).containsExactly("a", "slow", DEADLINE.toString());
        assertThat(called().map(event -> event.took().toSeconds())).containsExactly(0L, 7L, 0L);
    }

    @Test
    void oneThatIgnoresInterruptsFreesTheCallerAtItsDeadlineAndTheRestRun() throws Exception {
        openLibrary(builder -> builder);
        asks("a", "stuck", "c");

        Style.Run run = Style.BLOCKING.start(assistant().build(), "Read");
        library.entered.acquire();
        clock.advanceOnceAwaited(DEADLINE);

        assertThat(run.answer().join()).isEqualTo("Done.");
        assertThat(shown()).startsWith("a").endsWith("c");
        assertThat(shown().get(1)).contains("Failed");
        assertThat(shop.runs).containsExactly("a", "stuck", "c");
    }

    @Test
    void theShortestDeadlineCountsEvenIfItIsNotTheFirst() throws Exception {
        Duration brief = Duration.ofSeconds(1);
        openLibrary(builder -> builder.policy("read", Policy.defaults().withDeadline(brief)));
        model.calls(call("echo", "{\"text\":\"a\"}"), read("stuck")).says("Done.");

        Style.Run run = Style.BLOCKING.start(assistant().build(), "Read");
        library.entered.acquire();
        clock.advanceOnceAwaited(brief);

        assertThat(run.answer().join()).isEqualTo("Done.");
        assertThat(shown().get(1)).contains("Failed");
    }

    @Test
    void oneThatOutlastsAnothersDeadlineStillGivesItsResult() throws Exception {
        Duration brief = Duration.ofSeconds(1);
        openLibrary(builder -> builder.policy("echo", Policy.defaults().withDeadline(brief)));
        model.calls(read("stuck"), call("echo", "{\"text\":\"b\"}")).says("Done.");

        Style.Run run = Style.BLOCKING.start(assistant().build(), "Read");
        library.entered.acquire();
        clock.advanceOnceAwaited(brief.multipliedBy(2));
        library.unstuck.complete("late");

        assertThat(run.answer().join()).isEqualTo("Done.");
        assertThat(shown()).containsExactly("late", "b");
        assertThat(shop.runs).containsExactly("stuck");
    }

    @Test
    void anInterruptFreesTheCallerAndNoLaterReadRuns() throws Exception {
        openLibrary(builder -> builder);
        asks("a", "stuck", "c");

        Style.Run run = Style.BLOCKING.start(assistant().build(), "Read");
        library.entered.acquire();
        run.cancel().run();
        Waits.until(run.answer()::isDone);
        library.unstuck.complete("late");
        belay.close();

        assertThat(called().map(event -> event.failureClass().orElse(null)))
                .containsExactly(null, FailureClass.CANCELLED, FailureClass.CANCELLED);
        assertThat(shop.runs).containsExactly("a", "stuck");
    }

    @Test
    void closingBelayFreesTheCallerAndNoLaterReadRuns() throws Exception {
        openLibrary(builder -> builder.timing(Timing.DRAIN, Duration.ofMillis(20)));
        asks("a", "stuck", "c");

        Style.Run run = Style.BLOCKING.start(assistant().build(), "Read");
        library.entered.acquire();
        belay.close();
        Waits.until(run.answer()::isDone);

        assertThat(shop.runs).containsExactly("a", "stuck");
    }

    @Test
    void anErrorInOneReadOrInAListenerCostsNoOtherRead() {
        openLibrary(builder -> builder.listener(event -> {
            throw new AssertionError();
        }));
        asks("a", "broken", "c");

        assistant().build().blocking("Read");

        assertThat(shown()).startsWith("a").endsWith("c");
        assertThat(shown().get(1)).contains("Failed");
        assertThat(shop.runs).containsExactly("a", "broken", "c");
    }

    @Test
    void oneThatFailsIsRetriedBeforeTheNextRuns() {
        openLibrary(builder -> builder);
        asks("a", "flaky", "c");

        assistant().build().blocking("Read");

        assertThat(shop.runs).containsExactly("a", "flaky", "flaky", "c");
        assertThat(shown()).containsExactly("a", "flaky", "c");
    }

    @Test
    void invalidArgumentsAndALeftOverInterruptCostNoOtherRead() {
        openLibrary(builder -> builder);
        model.calls(read("interrupting"), read("b"), call("read", "{}"), read("d"))
                .says("Done.");

        assistant().build().blocking("Read");

        assertThat(shown()).startsWith("interrupting", "b").endsWith("d");
        assertThat(shown().get(2)).contains("title: is required");
    }

    @Test
    void aReadThatTheWorkerDidNotReachIsNotBoundAgain() {
        openLibrary(builder -> builder);
        model.calls(read("flaky"), call("browse", "{\"shelf\":{\"name\":\"s\"}}"))
                .says("Done.");

        assistant().build().blocking("Read");

        assertThat(shown()).containsExactly("flaky", "s");
        assertThat(Shelf.BOUND).containsExactly("s");
    }

    @Test
    void oneThatFailedEarlierGetsNoNewAttemptsAndTheOthersStillShareAWorker() {
        openLibrary(builder -> builder.policy("read", Policy.defaults().withMaxAttempts(1)));
        model.calls(read("flaky")).calls(read("a"), read("b"), read("flaky")).says("Done.");

        assistant().build().blocking("Read");

        assertThat(shop.runs).containsExactly("flaky", "a", "b");
        assertThat(shown().get(3)).contains("Failed");
        // Three requests to the model, the first read, and the batch.
        assertThat(handOffs).hasValue(5);
    }

    @Test
    void theBudgetStopsThemWhereItEnds() {
        openLibrary(builder -> builder.budget(Budget.defaults().withToolCalls(2)));
        asks("a", "b", "c", "d");

        Style.Run run = Style.BLOCKING.start(assistant().build(), "Read");
        Waits.until(run.answer()::isDone);

        assertThat(shop.runs).containsExactly("a", "b");
        assertThat(reports.remove().stoppedBy()).contains(FailureClass.BUDGET_EXHAUSTED);
    }

    @Test
    void toolsAndListenersSeeTheCarriedContext() {
        List<String> users = new CopyOnWriteArrayList<>();
        openLibrary(builder -> builder.contextCarrier(ContextCarrier.of(shop.user))
                .listener(event -> {
                    if (event instanceof BelayEvent.Called) {
                        users.add(shop.user.get());
                    }
                }));
        model.calls(call("whoAmI", "{}"), call("whoAmI", "{}")).says("Done.");

        shop.user.set("ada");
        assistant().build().blocking("Who?");

        assertThat(shown()).containsExactly("ada", "ada");
        assertThat(users).containsExactly("ada", "ada");
    }

    @Test
    void anAuthorizerIsStillAskedOnTheCallersThread() {
        List<Thread> askedOn = new CopyOnWriteArrayList<>();
        openLibrary(builder -> builder.authorizer((who, tool, scopes) -> askedOn.add(Thread.currentThread())));
        asks("a", "b");

        assistant().build().blocking("Read");

        assertThat(askedOn).containsExactly(Thread.currentThread(), Thread.currentThread());
    }

    @Test
    void aServicesHookStillComesBeforeEachRead() {
        openLibrary(builder -> builder);
        asks("a", "b");

        assistant().beforeToolExecution(call -> shop.runs.add("hook")).build().blocking("Read");

        assertThat(shop.runs).containsExactly("hook", "a", "hook", "b");
    }

    private void openLibrary(UnaryOperator<Belay.Builder> more) {
        open(builder -> more.apply(builder.tools(library).executor(job -> {
            handOffs.incrementAndGet();
            new Thread(job).start();
        })));
    }

    private void asks(String... titles) {
        model.calls(Stream.of(titles).map(ConsecutiveReadsTest::read).toArray(ToolExecutionRequest[]::new))
                .says("Done.");
    }

    private static ToolExecutionRequest read(String title) {
        return call("read", "{\"title\":\"" + title + "\"}");
    }

    /** The results as the chat memory holds them. */
    private List<String> shown() {
        return results(memory.messages()).stream().map(Fixture::text).toList();
    }

    private Stream<BelayEvent.Called> called() {
        return events.stream().filter(BelayEvent.Called.class::isInstance).map(BelayEvent.Called.class::cast);
    }
}
