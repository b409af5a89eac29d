package dev.belay.internal.runtime;

import dev.belay.FailureContext;
import dev.belay.Policy;
import dev.belay.spi.TimeSource;
import java.time.ZoneOffset;
import java.util.Optional;

/**
 * Something that is called: a tool, a model, or one of the application's hooks.
 *
 * @param dependency names its breaker and limits
 * @param singleChange whether a built-in classifier's "not applied" can be believed
 * @param inline whether it runs on the caller's thread
 */
record Target(
        String name, String dependency, Policy policy, FailureContext context, boolean singleChange, boolean inline) {

    /** A target that is not a tool, and is its own dependency. */
    static Target of(String name, Policy policy, TimeSource time) {
        FailureContext context =
                new FailureContext(time.withZone(ZoneOffset.UTC), Optional.empty(), Optional.of(name), false);
        return new Target(name, name, policy, context, true, false);
    }

    boolean isTool() {
        return context.tool().isPresent();
    }
}
