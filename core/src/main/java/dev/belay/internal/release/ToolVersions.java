package dev.belay.internal.release;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.json.Secrets;
import dev.belay.internal.attempt.AttemptRefused;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.operation.ToolTimings;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.spi.ToolParameter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Relates this release's side effects to operations that any release has recorded. Thread-safe. */
public final class ToolVersions {
    private final Ledger ledger;
    private final StoredValues values;
    private final ToolRegistry tools;
    private final Map<String, ToolVersion> byName = new HashMap<>();
    private final Map<String, ToolVersion> byStoredName = new HashMap<>();
    private final Map<String, String> names = new HashMap<>();
    private final Map<String, String> storedNames = new HashMap<>();
    private final Set<String> everWithoutKey;
    private final Map<ToolHistory.Origin, Optional<Author>> authors = new ConcurrentHashMap<>();

    /** The version that recorded an operation, and whether it is a later release's or another application's. */
    private record Author(ToolVersion version, boolean hasOwnWorkers) {}

    ToolVersions(Ledger ledger, StoredValues values, ToolRegistry tools, List<ToolVersion> own, ToolHistory history) {
        this.ledger = ledger;
        this.values = values;
        this.tools = tools;
        for (ToolVersion version : own) {
            byName.put(version.name(), version);
            byStoredName.put(version.storedName(), version);
            names.put(version.storedName(), version.name());
        }
        history.versions().forEach(version -> {
            names.putIfAbsent(version.storedName(), version.name());
            storedNames.putIfAbsent(version.name(), version.storedName());
        });
        everWithoutKey = history.current().stream()
                .filter(version -> !version.isKeyed())
                .map(ToolVersion::storedName)
                .collect(Collectors.toSet());
    }

    public ToolVersion of(RegisteredTool tool) {
        return Objects.requireNonNull(byName.get(tool.name()));
    }

    /** Whether some current version of the tool records operations with no key. */
    public boolean hasVersionWithoutKey(ToolVersion version) {
        return everWithoutKey.contains(version.storedName());
    }

    /** The name under which a tool's operations are recorded, which is the first that it had. */
    public String storedName(String tool) {
        return storedNames.getOrDefault(tool, tool);
    }

    /** The stored names of this release's side effects. */
    public Set<String> ownStoredNames() {
        return byStoredName.keySet();
    }

    /** What the operation's tool is called now. */
    public String nameOf(StoredOperation operation) {
        return names.getOrDefault(operation.intent().tool(), operation.intent().tool());
    }

    /** The timings of each side effect, by stored name: the worker's, with the tool's own deadline. */
    public Map<String, ToolTimings> timings(ToolTimings worker) {
        return tools.sideEffects().values().stream()
                .collect(Collectors.toMap(
                        tool -> of(tool).storedName(),
                        tool -> worker.forTool(tool.callee().policy().deadline(), tool.effect())));
    }

    /**
     * The tool that answers for an operation here; null if that is left to another worker. An old release must not fail an
     * approval only because it uses a parameter that the new release has added.
     */
    public @Nullable RegisteredTool toolOf(StoredOperation operation) {
        ToolVersion own = byStoredName.get(operation.intent().tool());
        if (own == null) {
            return null;
        }
        RegisteredTool tool = Objects.requireNonNull(tools.tool(own.name()));
        boolean isLeft = !canBind(operation, tool)
                && authorOf(operation, own).filter(Author::hasOwnWorkers).isPresent();
        return isLeft ? null : tool;
    }

    /** Whether an operation's stored arguments mean the same to the tool as it is now. */
    public boolean canBind(StoredOperation operation, RegisteredTool tool) {
        if (hasSameSignature(operation, tool)) {
            return true;
        }
        String stored = values.open(operation.payload().arguments(), operation.id());
        // Arguments that cannot be decrypted here are refused for now when they are needed, and not for good.
        return stored == null || translated(stored, operation, tool) != null;
    }

    /** Binds an operation's stored arguments to new objects, without validating them. */
    public Arguments arguments(StoredOperation operation, RegisteredTool tool) throws AttemptRefused {
        String stored = values.open(operation.payload().arguments(), operation.id());
        if (stored != null && !hasSameSignature(operation, tool)) {
            stored = translated(stored, operation, tool);
        }
        if (stored == null) {
            // Another worker, or this one later, may have the key.
            throw new AttemptRefused(Failure.notApplied(FailureClass.TRANSIENT), null);
        }
        try {
            return withUndoneResult(operation, tool, tool.binder().restore(stored));
        } catch (InvalidValue e) {
            throw new AttemptRefused(e);
        }
    }

    /** The tool that reverses this operation; null if this process has none. */
    public @Nullable RegisteredTool undoOf(StoredOperation operation) {
        return toolOf(operation) == null ? null : tools.undoOf(nameOf(operation));
    }

    /**
     * An operation's arguments object, which may be masked, as far as it can be put in this release's terms. Unlike {@link
     * #arguments} it may be incomplete, since an undo needs only some of the values.
     */
    public String inPresentTerms(String arguments, StoredOperation operation) {
        RegisteredTool tool = toolOf(operation);
        ToolVersion theirs =
                tool == null || hasSameSignature(operation, tool) ? null : otherVersion(operation, of(tool));
        try {
            return tool == null || theirs == null
                    ? arguments
                    : ArgumentTranslation.renamed(arguments, theirs, of(tool));
        } catch (JsonProcessingException decryptedWithAWrongKey) {
            return arguments;
        }
    }

    /** Gives an undo the result of the operation that it reverses, if it takes that. */
    public Arguments withUndoneResult(StoredOperation operation, RegisteredTool tool, Arguments arguments)
            throws AttemptRefused {
        List<ToolParameter> parameters = tool.definition().parameters();
        for (int i = 0; i < parameters.size(); i++) {
            if (parameters.get(i).source() == ToolParameter.Source.UNDONE_RESULT) {
                arguments.values()[i] = undoneResult(operation.intent().undo());
            }
        }
        return arguments;
    }

    private @Nullable Object undoneResult(Intent.@Nullable Undo undo) throws AttemptRefused {
        StoredOperation original =
                undo == null ? null : ledger.get(undo.originalId()).orElse(null);
        RegisteredTool tool = original == null ? null : toolOf(original);
        String output = original == null ? null : values.open(original.payload().output(), original.id());
        if (tool == null || output == null || output.contains('"' + Secrets.MASK + '"')) {
            throw new AttemptRefused(
                    Failure.notApplied(FailureClass.REJECTED),
                    "It needs the result of the operation that it reverses, and that is not stored, or has a masked part.");
        }
        try {
            return tool.binder().readResult(output);
        } catch (InvalidValue e) {
            throw new AttemptRefused(e);
        }
    }

    /** As {@link #arguments}, checked against the tool's constraints as they are now. */
    public Arguments validArguments(StoredOperation operation, RegisteredTool tool) throws AttemptRefused {
        Arguments arguments = arguments(operation, tool);
        try {
            tool.binder().validate(arguments);
            return arguments;
        } catch (InvalidValue e) {
            throw new AttemptRefused(e);
        }
    }

    private static boolean hasSameSignature(StoredOperation operation, RegisteredTool tool) {
        return operation.intent().signature().equals(tool.binder().signature());
    }

    /** A version is recorded before any of its operations, so one read of the ledger answers for good. */
    private Optional<Author> authorOf(StoredOperation operation, ToolVersion own) {
        Intent intent = operation.intent();
        return authors.computeIfAbsent(ToolHistory.Origin.of(operation), origin -> {
            List<ToolVersion> all =
                    ToolHistory.parse(ToolHistory.textIn(ledger)).versions().toList();
            return all.stream()
                    .filter(version -> version.storedName().equals(intent.tool())
                            && version.signature().equals(intent.signature()))
                    .min(Comparator.comparing(version -> isForeign(version, own)))
                    .map(version ->
                            new Author(version, isForeign(version, own) || all.indexOf(version) < all.indexOf(own)));
        });
    }

    /** The version that recorded an operation; null if that is not known, or is another application's. */
    private @Nullable ToolVersion otherVersion(StoredOperation operation, ToolVersion own) {
        return authorOf(operation, own)
                .map(Author::version)
                .filter(theirs -> !isForeign(theirs, own))
                .orElse(null);
    }

    private static boolean isForeign(ToolVersion version, ToolVersion own) {
        return !version.application().isEmpty() && !version.application().equals(own.application());
    }

    /** Another version's stored arguments as this one would have stored them; null if it could not have been sent them. */
    private @Nullable String translated(String stored, StoredOperation operation, RegisteredTool tool) {
        ToolVersion own = of(tool);
        ToolVersion theirs = otherVersion(operation, own);
        if (theirs == null) {
            return null;
        }
        try {
            return ArgumentTranslation.of(stored, theirs, own, tool.binder());
        } catch (JsonProcessingException | InvalidValue e) {
            return null;
        }
    }
}
