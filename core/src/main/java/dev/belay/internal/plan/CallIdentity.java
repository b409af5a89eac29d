package dev.belay.internal.plan;

import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.StoredOperation;
import org.jspecify.annotations.Nullable;

/**
 * The hashes by which a call of a side effect is recognised.
 *
 * @param tool the name under which its operations are recorded, which a rename does not change
 * @param key its operation key
 * @param unnamedKey what equal calls in all unnamed conversations share; null in a named one
 */
public record CallIdentity(
        String tool,
        String dependency,
        String fingerprint,
        Intent.@Nullable Key key,
        @Nullable String unnamedKey) {

    /** The call that made an operation. */
    public static CallIdentity of(StoredOperation operation) {
        Intent intent = operation.intent();
        return new CallIdentity(
                intent.tool(), intent.dependency(), intent.fingerprint(), intent.key(), intent.unnamedKey());
    }

    public @Nullable String keyHash() {
        return key == null ? null : key.hash();
    }

    public boolean isEqualTo(StoredOperation operation) {
        return fingerprint.equals(operation.intent().fingerprint());
    }

    public boolean sharesToolOrDependency(CallIdentity other) {
        return tool.equals(other.tool) || (!dependency.isEmpty() && dependency.equals(other.dependency));
    }
}
