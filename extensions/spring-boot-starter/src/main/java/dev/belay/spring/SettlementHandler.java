package dev.belay.spring;

import dev.belay.Belay;
import dev.belay.Operation;

/**
 * A bean that hears of each operation that settles after its task has ended, so that the user can be told. It is the callback of
 * {@link Belay.Builder#onSettled}, so it also hears of a doubt that ends as deferred.
 *
 * <p>It is not an application event, because Spring drops an event that is published before its
 * listener is registered, as one from recovery at start-up would be.
 */
@FunctionalInterface
public interface SettlementHandler {
    /**
     * Called at least once, also across crashes, from many threads. Return only when the message is safely on its way: if this
     * throws, it is called again, so it must not be {@code @Async}.
     */
    void onSettled(Operation operation);
}
