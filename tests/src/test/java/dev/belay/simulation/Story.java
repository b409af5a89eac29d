package dev.belay.simulation;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Operation;
import java.util.List;
import java.util.function.Supplier;

/** What the people and the model of a schedule do, with which tools, and what must hold besides the {@link World}'s rules. */
interface Story {
    enum Kind {
        PAYMENTS(9, 10),
        ORDERS(9, 100),
        CART(9, 100),
        REFUNDS(20, 100),
        CHECKOUT(12, 100),
        PAYOUTS(14, 100),
        CREDITS(9, 100);

        final int steps;

        /** One seed in this many is sabotaged at each of its writes. The longer stories have many. */
        final int thoroughEvery;

        Kind(int steps, int thoroughEvery) {
            this.steps = steps;
            this.thoroughEvery = thoroughEvery;
        }

        Story startIn(World world) {
            return switch (this) {
                case PAYMENTS -> new PaymentStory(world);
                case ORDERS -> new OrderStory(world);
                case CART -> new CartStory(world);
                case REFUNDS -> new RefundStory(world);
                case CHECKOUT -> new CheckoutStory(world);
                case PAYOUTS -> new PayoutStory(world);
                case CREDITS -> new CreditStory(world);
            };
        }
    }

    List<Caller> callers();

    /** Adds the story's tools and settings to a worker. */
    void configure(Belay.Builder builder, Worker worker);

    void takeTurn(Worker worker, boolean besideAnother);

    /** A person looks at what is open. */
    void operate(Worker worker);

    /** Acts while the other worker is between a read and its write, or has a request out. */
    default void interrupt(Supplier<Worker> idle) {}

    default void checkDispatch(Bank.Request request, int attempt) {}

    /** The faults have ended, and recovery has had its time. */
    void checkTheEnd(Worker worker);

    /** Whether an open operation is in someone's hands, although no callback has told them of it. */
    default boolean hasOwner(Operation operation, Worker worker) {
        return false;
    }

    default void close() {}
}
