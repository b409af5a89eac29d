package dev.belay.internal.attempt;

import dev.belay.FailureContext;
import dev.belay.Policy;
import dev.belay.internal.failure.FailureSettings;
import dev.belay.spi.TimeSource;
import java.time.ZoneOffset;
import java.util.Optional;

/**
 * Something that is called: a tool, a model, or one of the application's callbacks.
 *
 * @param dependency names its breaker and limits
 * @param inline whether it runs on the caller's thread
 */
public record Callee(
        String name,
        String dependency,
        Policy policy,
        FailureContext context,
        FailureSettings declared,
        boolean inline) {

    /** A callee that is not a tool, and is its own dependency. */
    public static Callee of(String name, Policy policy, TimeSource time) {
        FailureContext context =
                new FailureContext(time.withZone(ZoneOffset.UTC), Optional.empty(), Optional.of(name), false);
        return new Callee(name, name, policy, context, FailureSettings.NOT_A_TOOL, false);
    }
}
