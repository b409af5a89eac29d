package dev.belay.testkit;

import dev.belay.Pending;
import dev.belay.ToolFailure;
import java.net.SocketTimeoutException;
import java.sql.SQLRecoverableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What goes wrong with one attempt of a tool. It passes through the classifiers as the real thing would. Immutable.
 *
 * @see BelayExtension#inject
 */
public final class Fault {
    static final Fault NONE = new Fault("no fault", Delivery::pass);
    static final Fault CRASH = new Fault("crash", Delivery::make);

    /** What happens in place of the plain call. */
    interface Behaviour {
        @Nullable
        Object apply(Delivery delivery) throws Exception;
    }

    private final String name;
    private final Behaviour behaviour;

    Fault(String name, Behaviour behaviour) {
        this.name = name;
        this.behaviour = behaviour;
    }

    /** HTTP 429 with a {@code Retry-After}, rounded up to whole seconds. The tool does not run. */
    public static Fault throttle(Duration retryAfter) {
        String seconds = Long.toString(retryAfter.plusNanos(999_999_999).toSeconds());
        return new Fault("throttled for " + seconds + " s", delivery -> {
            throw ToolFailure.http(429, Map.of("Retry-After", List.of(seconds)), "");
        });
    }

    /** HTTP 403. The tool does not run. */
    public static Fault denial() {
        return new Fault("denied", delivery -> {
            throw ToolFailure.http(403, Map.of(), "");
        });
    }

    /** The request is lost: a timeout, and the tool does not run. */
    public static Fault timeoutBeforeCommit() {
        return new Fault("timeout before the commit", delivery -> {
            throw timeout();
        });
    }

    /** The reply is lost: the tool runs, and Belay sees the same timeout. */
    public static Fault timeoutAfterCommit() {
        return new Fault("timeout after the commit", delivery -> {
            delivery.make();
            throw timeout();
        });
    }

    /** The request is delayed: a timeout now, and the tool runs at {@link BelayExtension#commitLate()}. */
    public static Fault lateCommit() {
        return new Fault("late commit", delivery -> {
            delivery.delay();
            throw timeout();
        });
    }

    /** For a transactional tool: the database commits, and the connection breaks before it can say so. */
    public static Fault lostCommit() {
        return new Fault("lost commit", delivery -> {
            delivery.make();
            throw new SQLRecoverableException("The connection broke during the commit", "08006");
        });
    }

    /**
     * For a tool that returns {@link Pending}: its webhook comes before Belay has heard that the request was accepted.
     *
     * @param webhook takes the reference, and calls your webhook's handler. If it throws, the test fails.
     */
    public static Fault earlyWebhook(Consumer<String> webhook) {
        return new Fault("early webhook", delivery -> {
            Object result = delivery.make();
            try {
                if (!(result instanceof Pending<?> pending)) {
                    throw new IllegalStateException(delivery.tool() + " returned no Pending, so it has no webhook");
                }
                webhook.accept(pending.reference());
            } catch (RuntimeException | AssertionError e) {
                // Belay would take it for a failure of the tool, and the test might pass.
                delivery.faultFailed(e);
            }
            return result;
        });
    }

    /** The tool runs, and Belay gets this in place of its result. Give a value of the tool's own result type. */
    public static Fault malformedResult(@Nullable Object result) {
        return new Fault("malformed result", delivery -> {
            delivery.make();
            return result;
        });
    }

    private static SocketTimeoutException timeout() {
        return new SocketTimeoutException("Read timed out");
    }

    @Nullable
    Object apply(Delivery delivery) throws Exception {
        return behaviour.apply(delivery);
    }

    @Override
    public String toString() {
        return name;
    }
}
