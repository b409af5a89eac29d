package dev.belay.internal.task;

import com.fasterxml.uuid.Generators;
import com.fasterxml.uuid.impl.TimeBasedEpochGenerator;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.Moment;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.CallIdentity;
import dev.belay.internal.store.StoredValues;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.spi.ToolEffect;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the operation that a call asks for, ready to be recorded. Thread-safe. */
public final class NewOperations {
    private final TimeBasedEpochGenerator ids = Generators.timeBasedEpochGenerator();
    private final StoredValues values;
    private final String defaultOwner;

    public NewOperations(StoredValues values, String defaultOwner) {
        this.values = values;
        this.defaultOwner = defaultOwner;
    }

    StoredOperation create(
            TaskContext task, SideEffectRequest request, long sequence, @Nullable String traceparent, Moment now) {
        String id = ids.construct(now.wall().toEpochMilli()).toString();
        RegisteredTool tool = request.tool();
        ToolEffect effect = tool.effect();
        CallIdentity call = request.identity();
        Intent intent = new Intent(
                id,
                call.tool(),
                tool.binder().signature(),
                call.fingerprint(),
                task.caller,
                task.conversation(),
                sequence,
                call.key(),
                call.unnamedKey(),
                effect.dependency(),
                effect.owner().isEmpty() ? defaultOwner : effect.owner(),
                effect.kind(),
                effect.keyTtl(),
                effect.approval(),
                tool.definition().reconciler().isPresent(),
                request.target() == null ? null : request.target().id(),
                traceparent,
                task.id() + "/" + task.replies.nextName(),
                now.wall(),
                now.offset());
        Arguments arguments = Objects.requireNonNull(request.arguments());
        String shown = arguments.masked().map(masked -> values.seal(masked, id)).orElse(null);
        return StoredOperation.unrecorded(intent, new Payload(values.seal(arguments.stored(), id), shown, null, null));
    }
}
