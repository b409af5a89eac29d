package dev.belay.internal.execution;

import dev.belay.Caller;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.CallIdentity;
import dev.belay.internal.store.Actions;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.spi.ToolEffect;
import org.jspecify.annotations.Nullable;

/** Makes the operation that a call asks for, ready to be recorded. Thread-safe. */
public final class NewOperations {
    private final OperationIds ids = new OperationIds();
    private final StoredValues values;
    private final Actions actions;
    private final String defaultOwner;

    /**
     * Where a new operation comes from.
     *
     * @param scope the caller's conversation, as the ledger names it
     * @param sequence its place in that conversation
     * @param reply names the task and the reply of its model that asked
     */
    public record Source(
            Caller caller,
            String scope,
            long sequence,
            @Nullable String reply,
            @Nullable String repeatOf,
            Intent.@Nullable Undo undo,
            @Nullable String traceparent) {}

    public NewOperations(StoredValues values, Actions actions, String defaultOwner) {
        this.actions = actions;
        this.values = values;
        this.defaultOwner = defaultOwner;
    }

    public StoredOperation create(
            RegisteredTool tool, CallIdentity call, Arguments arguments, Source source, Moment now) {
        String id = ids.next(now.wall());

        ToolEffect effect = tool.effect();

        Intent intent = new Intent(
                id,
                call.tool(),
                tool.binder().signature(),
                call.fingerprint(),
                source.caller(),
                source.scope(),
                source.sequence(),
                call.key(),
                call.unnamedKey(),
                effect.dependency(),
                effect.owner().isEmpty() ? defaultOwner : effect.owner(),
                effect.kind(),
                effect.keyTtl(),
                effect.approval(),
                tool.definition().reconciler().isPresent(),
                source.repeatOf(),
                source.traceparent(),
                source.reply(),
                now.wall(),
                now.offset(),
                actions.termsOf(tool),
                source.undo());

        String shown = arguments.masked().map(masked -> values.seal(masked, id)).orElse(null);
        return StoredOperation.unrecorded(intent, new Payload(values.seal(arguments.stored(), id), shown, null, null));
    }
}
