package dev.belay.internal.admission;

import dev.belay.Breaker;
import dev.belay.DependencyHealth;
import dev.belay.Failure;
import dev.belay.Limits;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.sql.Database;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Decides whether a request to a dependency may be sent now. Thread-safe, and never throws. */
public interface Admission extends AutoCloseable {
    /**
     * State is shared through the ledger's database if that is PostgreSQL, and otherwise kept in memory.
     *
     * @param random must be thread-safe
     */
    static Admission open(Settings settings, @Nullable Ledger ledger, TimeSource time, RandomGenerator random) {
        Database database = ledger == null ? null : ledger.sharedDatabase().orElse(null);
        return new DefaultAdmission(settings, database, time, random);
    }

    /** Waits for a permit, for as long as the demand allows. */
    Answer admit(Demand demand);

    /** Whether the dependency has no limits and its circuit is closed, so that an unused permit would cost nothing. */
    boolean admitsFreely(String dependency);

    /** The dependencies that are configured, were called, or had their circuit opened by another worker, by name. */
    List<DependencyHealth> health();

    @Override
    void close();

    /**
     * What the application configured.
     *
     * @param defaultBreaker for a dependency with no breaker of its own
     * @param breakers by dependency
     * @param limits by dependency
     */
    record Settings(Breaker defaultBreaker, Map<String, Breaker> breakers, Map<String, Limits> limits) {
        public Settings {
            breakers = Map.copyOf(breakers);
            limits = Map.copyOf(limits);
        }
    }

    /**
     * A request that is to be sent.
     *
     * @param dependency what will be called
     * @param retry whether it is a retry, a replay or a reconciliation, and not fresh traffic
     * @param tokens an estimate for a model call, else 0
     * @param maxWait the caller's time for waiting and for the request; at most half is spent in a queue
     * @param cancelled completes if the caller stops waiting
     */
    record Demand(
            String dependency,
            @Nullable String tenant,
            boolean retry,
            long tokens,
            Duration maxWait,
            CompletableFuture<?> cancelled) {}

    /** A permit or a refusal. */
    sealed interface Answer permits Permit, Refusal {}

    /** The failure is not applied, and {@code CIRCUIT_OPEN}, {@code RATE_LIMITED} or {@code CANCELLED}. */
    record Refusal(Failure failure) implements Answer {}

    /** Permission to send one request. Only the first report counts; with none, the request says nothing about health. */
    non-sealed interface Permit extends Answer {
        void succeeded();

        /** Admission itself decides which failures are signs of ill health. */
        void failed(Failure failure);

        /** Corrects the demand's estimate. */
        void usedTokens(long tokens);

        /** Ends the request, which may be long after a missed deadline was reported. Harmless to repeat. */
        void release();
    }
}
