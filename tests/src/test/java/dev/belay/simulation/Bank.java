package dev.belay.simulation;

import dev.belay.Reconciliation;
import dev.belay.ToolFailure;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A faulty service that keeps honest books. They, and not Belay, say what happened. */
final class Bank {
    /** The tools declare five minutes. The rest covers a request's time on the way, which no client controls. */
    private static final Duration KEY_MEMORY = Duration.ofMinutes(9);

    /** The tool whose keys are never forgotten. */
    static final String LONG_MEMORY = "refundIfApproved";

    /** The tool whose requests land and show within 10 seconds. The others take up to 109. */
    static final String EXPRESS = "express";

    /** Begins the name of a tool whose request reverses the last payment for its action. */
    static final String UNDO = "undo";

    /** Begins the name of a tool whose request is only accepted, until {@link #finish} ends it. */
    static final String PAYOUT = "payOut";

    /**
     * A request to pay for one of the user's actions.
     *
     * @param key null if the tool sends none
     */
    record Request(String operationId, String tool, int action, int amount, String key) {
        boolean isUndo() {
            return tool.startsWith(UNDO);
        }
    }

    private final Timeline time;
    private final Random random;
    private final List<Request> books = new ArrayList<>();
    private final List<Request> onTheWay = new ArrayList<>();
    private final List<Request> accepted = new ArrayList<>();
    private final List<Request> unfinished = new ArrayList<>();
    private final Set<Request> unannounced = new HashSet<>();
    private final Map<String, String> undoneBy = new HashMap<>();
    private final Map<String, Instant> keys = new HashMap<>();
    private final Map<String, Instant> searchableFrom = new HashMap<>();
    private final Map<Request, Instant> paidAt = new HashMap<>();
    private final Consumer<String> trace;
    private boolean healthy;
    private boolean busy;
    private Instant silentUntil = Instant.MIN;

    Bank(Timeline time, Random random, Consumer<String> trace) {
        this.time = time;
        this.random = random;
        this.trace = trace;
    }

    void heal() {
        healthy = true;
    }

    /** It refuses a third of the requests for the time being, so that operations are deferred. */
    void becomeBusy() {
        busy = true;
    }

    /** No reply gets back for this long, so that doubts last. */
    void fallSilentFor(Duration duration) {
        silentUntil = time.trueTime().plus(duration);
    }

    List<Request> books() {
        return books;
    }

    /** By {@link Timeline#fastestTime}. */
    Instant paidAt(Request request) {
        return paidAt.get(request);
    }

    boolean hasApplied(String operationId) {
        return books.stream().anyMatch(request -> request.operationId().equals(operationId));
    }

    /** Each payment that has been reversed, and the operation that reversed it. */
    Map<String, String> undoneBy() {
        return Map.copyOf(undoneBy);
    }

    /** Whether it is applied or still may be, and has not been reversed. */
    boolean stands(String operationId) {
        return touched().contains(operationId) && !undoneBy.containsKey(operationId);
    }

    /** Every payout that was accepted, in order. */
    List<Request> accepted() {
        return accepted;
    }

    void finish(Request payout, boolean paid) {
        trace.accept("  bank: " + (paid ? "pays " : "gives up ") + payout);
        unfinished.remove(payout);
        if (payout.key() != null) {
            // Its key makes a copy that is still on the way harmless.
            onTheWay.removeIf(payout::equals);
        }
        if (paid) {
            book(payout);
        }
    }

    /** Pays what it had given up. Nobody can be blamed for not knowing, until it has {@link #announced} that. */
    void payAfterAll(Request payout) {
        unannounced.add(payout);
        finish(payout, true);
    }

    void announced(Request payout) {
        unannounced.remove(payout);
    }

    /** The operations that have been applied or still may be. */
    Set<String> touched() {
        return Stream.of(books, onTheWay, unfinished)
                .flatMap(List::stream)
                .filter(request -> !unannounced.contains(request))
                .map(Request::operationId)
                .collect(Collectors.toSet());
    }

    /** Sends a request from a worker, which may die or stall before it leaves. */
    CompletableFuture<String> send(Request request, BooleanSupplier senderIsAlive) {
        CompletableFuture<String> reply = new CompletableFuture<>();
        if (!healthy && random.nextInt(8) == 0) {
            trace.accept("  the request stalls in the client");
            time.schedule(Duration.ofSeconds(5 + random.nextInt(170)), () -> {
                if (senderIsAlive.getAsBoolean()) {
                    answer(request, reply);
                }
            });
        } else {
            answer(request, reply);
        }
        return reply;
    }

    private enum Fault {
        NONE,
        REQUEST_LOST,
        REPLY_LOST,
        LATE_COMMIT,
        ERROR_BEFORE,
        ERROR_AFTER,
        UNRECOGNISED_AFTER,
        THROTTLED,
        THROTTLED_FOR_LONG,
        DENIED,
        REJECTED
    }

    private Fault nextFault() {
        if (!healthy && time.trueTime().isBefore(silentUntil)) {
            return random.nextBoolean() ? Fault.REQUEST_LOST : Fault.REPLY_LOST;
        }
        if (!healthy && busy && random.nextInt(3) == 0) {
            return random.nextBoolean() ? Fault.THROTTLED_FOR_LONG : Fault.DENIED;
        }
        return healthy || random.nextInt(4) == 0 ? Fault.NONE : Fault.values()[random.nextInt(Fault.values().length)];
    }

    private void answer(Request request, CompletableFuture<String> reply) {
        Fault fault = nextFault();
        trace.accept("  bank: " + fault + " for " + request);
        switch (fault) {
            case NONE, REPLY_LOST, ERROR_AFTER, UNRECOGNISED_AFTER -> commit(request);
            case LATE_COMMIT -> {
                Duration delay =
                        Duration.ofSeconds(1 + random.nextInt(request.tool().equals(EXPRESS) ? 5 : 50));
                // A copy that lands while its key is remembered can change nothing.
                if (!remembersKeyOf(request, time.trueTime().plus(delay))) {
                    onTheWay.add(request);
                }
                time.schedule(delay, () -> {
                    onTheWay.remove(request);
                    commit(request);
                });
            }
            default -> {}
        }
        Exception error = switch (fault) {
            case NONE -> null;
            case REQUEST_LOST, REPLY_LOST, LATE_COMMIT -> new SocketTimeoutException();
            case ERROR_BEFORE, ERROR_AFTER -> ToolFailure.http(500, Map.of(), "");
            case UNRECOGNISED_AFTER -> new IllegalStateException();
            case THROTTLED -> ToolFailure.http(429, Map.of("Retry-After", List.of("2")), "");
            case THROTTLED_FOR_LONG -> ToolFailure.http(429, Map.of("Retry-After", List.of("90")), "");
            case DENIED -> ToolFailure.http(401, Map.of(), "");
            case REJECTED -> ToolFailure.rejected("No");
        };
        if (error == null) {
            reply.complete("paid");
        } else {
            reply.completeExceptionally(error);
        }
    }

    private boolean remembersKeyOf(Request request, Instant at) {
        return request.key() != null && at.isBefore(keys.getOrDefault(request.key(), Instant.MIN));
    }

    private void commit(Request request) {
        Instant now = time.trueTime();
        if (remembersKeyOf(request, now)) {
            return;
        }
        if (request.key() != null) {
            keys.put(request.key(), request.tool().equals(LONG_MEMORY) ? Instant.MAX : now.plus(KEY_MEMORY));
        }
        if (request.tool().startsWith(PAYOUT)) {
            accepted.add(request);
            unfinished.add(request);
        } else {
            book(request);
        }
    }

    void book(Request request) {
        if (request.isUndo()) {
            books.stream()
                    .filter(paid -> paid.action() == request.action() && !paid.isUndo())
                    .reduce((earlier, later) -> later)
                    .ifPresent(paid -> undoneBy.putIfAbsent(paid.operationId(), request.operationId()));
        }
        books.add(request);
        paidAt.put(request, time.fastestTime());
        searchableFrom.putIfAbsent(
                request.operationId(),
                time.trueTime()
                        .plusSeconds(
                                random.nextBoolean()
                                        ? 0
                                        : random.nextInt(request.tool().equals(EXPRESS) ? 6 : 60)));
    }

    /** Its search lags, and it can be down. It says "never" only of what it has no trace of, even on the way. */
    Reconciliation<String> lookUp(String operationId) throws SocketTimeoutException {
        if (!healthy && random.nextInt(5) == 0) {
            throw new SocketTimeoutException();
        }
        if (!time.trueTime().isBefore(searchableFrom.getOrDefault(operationId, Instant.MAX))) {
            return Reconciliation.applied("paid");
        }
        return touched().contains(operationId) || random.nextBoolean()
                ? Reconciliation.notSeenYet()
                : Reconciliation.neverApplied();
    }
}
