package dev.belay.internal.tool;

import dev.belay.Authorizer;
import dev.belay.Caller;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.spi.ExceptionLog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the application's authorizer, and fails closed. */
public final class ToolAccess {
    private static final Logger LOG = LoggerFactory.getLogger(ToolAccess.class);
    private static final Failure DENIED = Failure.notApplied(FailureClass.DENIED);

    private final @Nullable Authorizer authorizer;

    public ToolAccess(@Nullable Authorizer authorizer) {
        this.authorizer = authorizer;
    }

    public boolean hasAuthorizer() {
        return authorizer != null;
    }

    /** Why the caller may not use the tool now; null if they may. */
    @Nullable
    public Failure denial(Caller caller, RegisteredTool tool) {
        try {
            return authorizer == null
                            || authorizer.allows(
                                    caller, tool.name(), tool.effect().scopes())
                    ? null
                    : DENIED;
        } catch (Throwable e) {
            ExceptionLog.warn(LOG, "The authorizer threw, so " + tool.name() + " was not run", e);
            // An outage is not a decision: an approved operation is deferred, and not failed for good.
            return DENIED.withRetryable(true);
        }
    }
}
