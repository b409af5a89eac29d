package dev.belay.internal.admission.sharing;

import dev.belay.internal.admission.sharing.AdmissionTables.RowId;
import dev.belay.internal.admission.sharing.Replica.StateKey;
import dev.belay.internal.admission.sharing.SyncThread.Purpose;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.spi.ExceptionLog;
import dev.belay.spi.TimeSource;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Syncs replicas through PostgreSQL, in at most one transaction each time. No caller ever touches the database, so one
 * that hangs can hold up nobody for longer than {@link #TIMEOUT}.
 */
public final class PostgresFleet implements Fleet {
    private static final Logger LOG = LoggerFactory.getLogger("dev.belay.admission");
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final Duration HEARTBEAT = Duration.ofSeconds(2);
    private static final Duration PRESUMED_DEAD = Duration.ofSeconds(10);
    private static final Duration PURGE_EVERY = Duration.ofSeconds(10);
    private static final int MOST_TENANTS_TRACKED = 10_000;
    private static final int MOST_TENANTS_IN_A_SYNC = 1000;

    private final Database database;
    private final boolean sharesLimits;
    private final TimeSource time;
    private final SyncThread thread;
    private final String workerId = UUID.randomUUID().toString();
    private final Map<StateKey, Replica<?>> ofDependencies = new ConcurrentHashMap<>();
    private final Map<StateKey, Replica<?>> ofTenants = new LinkedHashMap<>(); // Guarded by this.

    private BiConsumer<String, String> onRow = (dependency, kind) -> {};
    private Runnable onChange = () -> {};
    private volatile Mode mode = Mode.CONNECTED;
    private volatile int workers = 1;
    private volatile boolean closed;
    private Instant heartbeatAt = Instant.MIN;
    private Instant purgeAt = Instant.MIN;

    public PostgresFleet(Database database, boolean sharesLimits, TimeSource time) {
        this.database = database;
        this.sharesLimits = sharesLimits;
        this.time = time;
        this.thread = new SyncThread(time, purpose -> sync(purpose, true));
    }

    /**
     * Makes the first poll on this thread, so that even the first call knows what the other workers know.
     *
     * @param onRow gets the dependency and kind of each polled row, in time to track a replica for it
     * @param onChange runs after each sync, and when the worker is cut off
     */
    public void start(BiConsumer<String, String> onRow, Runnable onChange) {
        this.onRow = onRow;
        this.onChange = onChange;
        // Loading classes can make the first poll slow, so it has no timeout but the ledger's own.
        sync(Purpose.POLL, false);
        thread.start();
    }

    @Override
    public long now() {
        Instant now = database.now();
        return TimeUnit.SECONDS.toNanos(now.getEpochSecond()) + now.getNano();
    }

    @Override
    public Mode mode() {
        return mode;
    }

    @Override
    public String workerId() {
        return workerId;
    }

    @Override
    public int workers() {
        return workers;
    }

    /** A tenant's replica that finds no room keeps its update, and is tracked when it is next used. */
    @Override
    public void track(Replica<?> replica) {
        if (replica.key.tenant() != null) {
            synchronized (this) {
                if (ofTenants.size() < MOST_TENANTS_TRACKED) {
                    ofTenants.putIfAbsent(replica.key, replica);
                }
            }
        } else if (!ofDependencies.containsKey(replica.key)) {
            ofDependencies.put(replica.key, replica);
        }
    }

    /** While cut off only the polls go on, which spares a database that is struggling. */
    @Override
    public synchronized CompletableFuture<?> syncNow() {
        return mode == Mode.CUT_OFF ? CompletableFuture.completedFuture(true) : thread.request();
    }

    @Override
    public void close() {
        closed = true;
        thread.close(TIMEOUT);
    }

    private void sync(Purpose purpose, boolean timed) {
        if (purpose == Purpose.CLOSE && mode == Mode.CUT_OFF) {
            return;
        }
        List<Replica<?>> tenants = takeTenants();
        TimeSource.Alarm overdue = () -> {};
        try {
            if (timed) {
                overdue = time.schedule(TIMEOUT, () -> cutOff("no answer in " + TIMEOUT.toSeconds() + " s"));
            }
            exchange(purpose, tenants);
            onChange.run();
        } catch (RuntimeException | Error e) {
            cutOff(e.getClass().getName());
            tenants.forEach(this::track);
            ExceptionLog.log("Admission could not reach the database", e);
        } finally {
            overdue.cancel();
        }
    }

    private void exchange(Purpose purpose, List<Replica<?>> tenants) {
        ReplicaSync sync = new ReplicaSync();
        ofDependencies.values().forEach(replica -> sync.collect(replica, purpose == Purpose.CLOSE));
        tenants.forEach(replica -> sync.collect(replica, purpose == Purpose.CLOSE));
        boolean deregisters = purpose == Purpose.CLOSE && sharesLimits;
        if (sync.isEmpty() && purpose != Purpose.POLL && !deregisters) {
            return;
        }
        Map<RowId, String> polled = database.transaction(transaction -> {
            AdmissionTables tables = new AdmissionTables(transaction);
            sync.merge(tables);
            if (deregisters) {
                tables.register(workerId, Instant.EPOCH);
            }
            return purpose == Purpose.POLL ? poll(tables) : Map.of();
        });
        sync.confirm();
        if (purpose == Purpose.POLL) {
            polled.keySet().forEach(id -> onRow.accept(id.dependency(), id.kind()));
            ofDependencies.values().forEach(replica -> sync.show(replica, polled));
            reconnect();
        }
    }

    private Map<RowId, String> poll(AdmissionTables tables) throws SQLException {
        Instant now = database.now();
        if (sharesLimits) {
            if (now.isAfter(heartbeatAt)) {
                tables.register(workerId, now.plus(PRESUMED_DEAD));
                heartbeatAt = now.plus(HEARTBEAT);
            }
            workers = Math.max(1, tables.countWorkers(now));
        }
        if (now.isAfter(purgeAt) && !tables.purge(now)) {
            purgeAt = now.plus(PURGE_EVERY);
        }
        return tables.statesOfDependencies();
    }

    private synchronized List<Replica<?>> takeTenants() {
        List<Replica<?>> taken =
                ofTenants.values().stream().limit(MOST_TENANTS_IN_A_SYNC).toList();
        taken.forEach(replica -> ofTenants.remove(replica.key));
        return taken;
    }

    /** Only a poll reconnects, because only a poll catches up with everything that was missed. */
    private synchronized void reconnect() {
        if (mode == Mode.CUT_OFF) {
            mode = Mode.CONNECTED;
            LOG.info("Breakers and limits are shared through PostgreSQL again");
        }
    }

    private void cutOff(String cause) {
        boolean wasConnected;
        synchronized (this) {
            wasConnected = mode == Mode.CONNECTED;
            mode = Mode.CUT_OFF;
            thread.releaseWaiters();
        }
        onChange.run();
        if (wasConnected && !closed) {
            LOG.warn(
                    "Breakers and limits cannot be shared through PostgreSQL ({}). Until it is back, this worker keeps to"
                            + " 1/{} of each limit. Enable DEBUG on dev.belay.exceptions for details.",
                    cause,
                    workers);
        }
    }
}
