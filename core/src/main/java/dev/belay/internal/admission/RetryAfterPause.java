package dev.belay.internal.admission;

import dev.belay.Failure;
import dev.belay.internal.admission.sharing.Fleet;
import dev.belay.internal.admission.sharing.Replica;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The time until which a dependency asked to be left alone. The latest that any worker heard of stands. */
final class RetryAfterPause extends Replica<RetryAfterPause.State> {
    private final Duration longest;
    private final Fleet fleet;
    private final AtomicLong until = new AtomicLong();
    private long sharedUntil;

    record State(long until) {}

    RetryAfterPause(String dependency, Duration longest, Fleet fleet) {
        super(new StateKey(dependency, null, "pause"), State.class);
        this.longest = longest;
        this.fleet = fleet;
        fleet.track(this);
    }

    long until() {
        return until.get();
    }

    void extendFor(Failure failure) {
        // On any other failure, such as a key in use, the wait is about that one request.
        boolean aboutEveryone = switch (failure.failureClass()) {
            case RATE_LIMITED, QUOTA_EXHAUSTED, TRANSIENT -> true;
            default -> false;
        };
        if (aboutEveryone && failure.retryAfter().isPresent()) {
            long wait = Math.min(failure.retryAfter().get().toNanos(), longest.toNanos());
            until.accumulateAndGet(fleet.now() + wait, Math::max);
            var unused = fleet.syncNow();
        }
    }

    @Override
    protected @Nullable Update<State> pendingUpdate() {
        State mine = new State(until.get());
        if (mine.until() <= sharedUntil) {
            return null;
        }
        return new Update<>(
                shared -> shared.filter(theirs -> theirs.until() > mine.until()).orElse(mine), this::observe);
    }

    @Override
    protected void observe(State shared) {
        sharedUntil = shared.until();
        until.accumulateAndGet(sharedUntil, Math::max);
    }

    @Override
    protected long expiresAt(State state) {
        return state.until();
    }
}
