package dev.belay.benchmarks.gauntlet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Belay;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Reconciliation;
import dev.belay.Timing;
import dev.belay.ToolFailure;
import dev.belay.benchmarks.gauntlet.Airline.Request;
import dev.belay.benchmarks.recording.Conversation;
import dev.belay.benchmarks.recording.NoteLine;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Belay with its default policy, breaker and timings, on a SQLite ledger. It runs on one thread, so a run repeats exactly. */
final class Guarded implements Contender {
    private static final Duration RECOVERY_INTERVAL = Timing.RECOVERY_INTERVAL.byDefault();

    private final Airline airline;
    private final VirtualClock clock;
    private final OwnDatabase database;
    private final Belay belay;
    private final Set<String> invited = new HashSet<>();

    Guarded(Airline airline, VirtualClock clock, Set<String> tools, Path ledger) {
        this.airline = airline;
        this.clock = clock;
        database = new OwnDatabase(airline, clock, ledger.resolveSibling("application-" + ledger.getFileName()));
        ToolSet definitions = () -> tools.stream().map(this::define).toList();
        belay = Belay.builder()
                .ledger(ledger)
                .transactions(database)
                .tools(definitions)
                .onSettled(this::tellTheUser)
                .time(clock)
                .random(new Random(1))
                .executor(Runnable::run)
                .withoutBackgroundRecovery()
                .build();
    }

    private ToolDefinition define(String name) {
        ToolDefinition.Builder tool = ToolDefinition.builder(name, effect(name).withDependency("airline"))
                .returns(String.class)
                .parameter(ToolParameter.of("arguments", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS));
        if (airline.offer == Offer.LOOK_UP && Conversation.changes(name)) {
            tool.reconciler((values, attempt) -> airline.lookUp(
                            Request.of(name, String.valueOf(values[0])), attempt.idempotencyKey())
                    // Half a write is not "not seen yet", which finalAfter would turn into "never applied".
                    .map(found -> found.result().orElseThrow(() -> new IllegalStateException("Only a part is there")))
                    .map(Reconciliation::applied)
                    .orElse(Reconciliation.notSeenYet()));
        }
        return tool.calling((values, attempt) -> {
            Request request = Request.of(name, String.valueOf(values[0]));
            String result = effect(name).transactional()
                    ? database.change(request, attempt.idempotencyKey())
                    : airline.send(request, attempt.idempotencyKey());
            if (result.startsWith("Error")) {
                throw ToolFailure.rejected(result);
            }
            return result;
        });
    }

    private ToolEffect effect(String name) {
        if (name.equals(Conversation.ESCALATION)) {
            return ToolEffect.sideEffect().withFallback();
        }
        if (!Conversation.changes(name)) {
            return ToolEffect.readOnly();
        }
        ToolEffect write = switch (airline.offer) {
            case KEYS -> ToolEffect.idempotent(Duration.ofHours(24));
            case LOOK_UP -> ToolEffect.sideEffect().withFinalAfter(Airline.LONGEST_DELAY);
            case NEITHER -> ToolEffect.sideEffect();
            case TRANSACTIONS -> ToolEffect.sideEffect().withTransactional();
        };
        return write.withSingleChange();
    }

    @Override
    public Assistant assistant(ChatModel model, ChatMemory memory) {
        return BelayAiServices.builder(Assistant.class, belay)
                .chatModel(model)
                .chatMemory(memory)
                .build();
    }

    @Override
    public Claim read(List<ChatMessage> reply, String recordedResult) {
        NoteLine line = NoteLine.in(reply).get(0);
        if (line.effect() == Effect.APPLIED && !line.isBlocked()) {
            return Claim.DONE;
        }
        return line.effect() == Effect.NOT_APPLIED ? Claim.FAILED : Claim.UNCONFIRMED;
    }

    @Override
    public void idle(Duration duration) {
        recoverUntil(() -> false, duration);
    }

    @Override
    public boolean awaitInvitation(String conversation, Duration limit) {
        invited.clear();
        recoverUntil(() -> invited.contains(conversation), limit);
        return invited.contains(conversation);
    }

    /** The application sends on each sentence that Belay gives it, and the user acts on those that ask them to. */
    private void tellTheUser(Operation operation) {
        if (operation.notice().contains("Please ask for it again")) {
            invited.add(operation.caller().conversationId());
        }
    }

    /** Stands in for the background passes, which have nothing to find out unless an operation is unknown. */
    private void recoverUntil(BooleanSupplier over, Duration limit) {
        Duration end = clock.elapsed().plus(limit);
        while (clock.elapsed().compareTo(end) < 0 && !over.getAsBoolean()) {
            if (belay.operations().list(OperationState.UNKNOWN).isEmpty()) {
                clock.advance(end.minus(clock.elapsed()));
            } else {
                clock.advance(RECOVERY_INTERVAL);
                belay.operations().recover();
            }
        }
    }

    @Override
    public boolean callsForAPerson(String conversation) {
        return belay.operations().list(OperationQuery.all().withSearch(conversation)).items().stream()
                .anyMatch(operation -> !operation.state().isSettled());
    }

    @Override
    public void close() {
        belay.close();
    }
}
