package dev.belay.internal.admission;

import dev.belay.internal.admission.Replica.StateKey;
import dev.belay.internal.admission.Rounds.Kind;
import dev.belay.internal.ledger.Database;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link Rounds} on a thread of its own: a poll at intervals, and a report whenever someone is in a hurry. No caller
 * ever touches the database, so one that hangs can hold up nobody for longer than {@link #PATIENCE}.
 */
final class PostgresFleet implements Fleet {
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final int MOST_ENLISTED = 10_000;
    private static final int MOST_IN_A_ROUND = 1000;

    private final Database database;
    private final TimeSource time;
    private final String worker = UUID.randomUUID().toString();
    private final Rounds rounds;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(work -> {
        Thread own = new Thread(null, work, "belay-admission", 0, false);
        own.setDaemon(true);
        return own;
    });

    private final Map<StateKey, Replica<?>> enlisted = new LinkedHashMap<>();
    private volatile Contact contact = Contact.IN_TOUCH;
    private @Nullable Gates gates;
    private @Nullable CompletableFuture<Boolean> running;
    private @Nullable CompletableFuture<Boolean> queued;
    private Kind nextKind = Kind.REPORT;
    private TimeSource.@Nullable Alarm nextPoll;
    private boolean closed;

    PostgresFleet(Database database, boolean sharesLimits, TimeSource time) {
        this.database = database;
        this.time = time;
        this.rounds = new Rounds(database, worker, sharesLimits);
    }

    /** Makes the first poll on this thread, so that not even the first call acts on an empty picture. */
    void start(Gates gates) {
        synchronized (this) {
            this.gates = gates;
        }
        run(Kind.POLL, gates, List.of());
    }

    @Override
    public long now() {
        Instant now = database.now();
        return TimeUnit.SECONDS.toNanos(now.getEpochSecond()) + now.getNano();
    }

    @Override
    public Contact contact() {
        return contact;
    }

    @Override
    public String worker() {
        return worker;
    }

    @Override
    public int workers() {
        return rounds.workers();
    }

    /** One that finds no room keeps its news, and enlists again when it is next used. */
    @Override
    public void enlist(Replica<?> replica) {
        if (replica.key().tenant() != null) {
            synchronized (this) {
                if (enlisted.size() < MOST_ENLISTED) {
                    enlisted.putIfAbsent(replica.key(), replica);
                }
            }
        }
    }

    /** Without contact only the polls go on, which spares a database that is struggling. */
    @Override
    public synchronized CompletableFuture<?> hurry() {
        return closed || contact == Contact.CUT_OFF ? OVER : queueRound();
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            if (nextPoll != null) {
                nextPoll.cancel();
            }
            if (contact == Contact.IN_TOUCH) {
                nextKind = Kind.LEAVE;
                var unused = queueRound();
            }
            thread.shutdown();
        }
        try {
            thread.awaitTermination(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        thread.shutdownNow();
    }

    private synchronized void pollSoon() {
        if (!closed) {
            nextKind = Kind.POLL;
            var unused = queueRound();
        }
    }

    private CompletableFuture<?> queueRound() {
        if (queued == null) {
            queued = new CompletableFuture<>();
            thread.execute(this::runQueued);
        }
        return queued;
    }

    private void runQueued() {
        CompletableFuture<Boolean> round;
        Kind kind;
        Gates served;
        List<Replica<?>> ofTenants = new ArrayList<>();
        synchronized (this) {
            round = Objects.requireNonNull(queued);
            served = Objects.requireNonNull(gates);
            running = round;
            queued = null;
            kind = nextKind;
            nextKind = Kind.REPORT;
            for (Iterator<Replica<?>> next = enlisted.values().iterator();
                    next.hasNext() && ofTenants.size() < MOST_IN_A_ROUND; ) {
                ofTenants.add(next.next());
                next.remove();
            }
        }
        TimeSource.Alarm overdue = time.schedule(PATIENCE, () -> overdue(round, served));
        try {
            run(kind, served, ofTenants);
        } finally {
            overdue.cancel();
            round.complete(true);
        }
        served.serve();
    }

    private void run(Kind kind, Gates served, List<Replica<?>> ofTenants) {
        try {
            rounds.run(kind, served, ofTenants);
            ended(kind == Kind.POLL);
        } catch (RuntimeException | Error e) {
            ExceptionLog.log("Admission could not reach the database", e);
            ofTenants.forEach(this::enlist);
            loseContact(e.getClass().getName());
        } finally {
            if (kind == Kind.POLL) {
                schedulePoll();
            }
        }
    }

    /** Only a poll restores contact, because only a poll catches up with everything that was missed. */
    private synchronized void ended(boolean polled) {
        running = null;
        if (polled && contact == Contact.CUT_OFF) {
            contact = Contact.IN_TOUCH;
            Log.backInTouch();
        }
    }

    private void overdue(CompletableFuture<Boolean> round, Gates served) {
        synchronized (this) {
            if (running != round) {
                return;
            }
            loseContact("no answer in " + PATIENCE.toSeconds() + " s");
        }
        served.serve();
    }

    private synchronized void loseContact(String cause) {
        if (contact == Contact.IN_TOUCH && !closed) {
            Log.cutOff(cause, workers());
        }
        contact = Contact.CUT_OFF;
        Stream.of(running, queued).filter(Objects::nonNull).forEach(round -> round.complete(true));
        running = null;
    }

    private synchronized void schedulePoll() {
        if (!closed) {
            nextPoll = time.schedule(POLL_EVERY, this::pollSoon);
        }
    }
}
