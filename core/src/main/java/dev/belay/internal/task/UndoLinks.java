package dev.belay.internal.task;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.ledger.Lookup;
import dev.belay.internal.ledger.Scopes;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.SentArguments;
import dev.belay.internal.plan.Subjects;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.Actions;
import dev.belay.internal.store.Fingerprints;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.spi.ToolParameter;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the operation that a model's call of an undo is about. Thread-safe. */
public final class UndoLinks {
    private static final int MOST_CANDIDATES = 1000;
    private static final ObjectWriter SORTING =
            new ObjectMapper().writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

    private final Ledger ledger;
    private final ToolRegistry tools;
    private final ToolVersions versions;
    private final Actions actions;
    private final Fingerprints fingerprints;

    public UndoLinks(
            Ledger ledger, ToolRegistry tools, ToolVersions versions, Actions actions, Fingerprints fingerprints) {
        this.ledger = ledger;
        this.tools = tools;
        this.versions = versions;
        this.actions = actions;
        this.fingerprints = fingerprints;
    }

    /**
     * The tenant's operation with the call's operation key or, if the call has no key, the conversation's operation
     * with its subjects. If all that match are undone, it is the latest of them. Empty if the tool is no undo, or if
     * none or several match: the call is then an ordinary side effect.
     */
    Optional<StoredOperation> originalOf(Caller caller, SideEffectRequest request) {
        RegisteredTool undone =
                request.isByArguments() ? tools.tool(request.tool().effect().undoes()) : null;
        if (undone == null) {
            return Optional.empty();
        }
        List<String> keys = undone.definition().parameters().stream()
                .filter(ToolParameter::operationKey)
                .map(ToolParameter::name)
                .toList();
        String sent = Objects.requireNonNull(request.action().arguments());
        boolean byKey = valuesAt(keys, sent).areAllKnown();
        List<String> paths = byKey ? keys : undone.effect().subjects();
        Subjects asked = valuesAt(paths, sent);

        // A key is found in any conversation, by the label under which an operator would search for it.
        Stream<String> searches = Stream.concat(
                Stream.of(caller.conversationId()),
                byKey
                        ? Stream.of(undone.binder().keyLabelFor(Objects.requireNonNull(request.arguments())))
                        : Stream.empty());
        OperationQuery ofTool = OperationQuery.all()
                .withTool(versions.storedName(undone.name()))
                .withNewestFirst(true)
                .withLimit(MOST_CANDIDATES);
        Stream<StoredOperation> readable = searches
                .flatMap(search -> ledger.list(ofTool.withSearch(search)).items().stream())
                .collect(Collectors.toMap(StoredOperation::id, Function.identity(), (one, same) -> one))
                .values()
                .stream()
                .filter(operation -> byKey
                        ? operation.intent().caller().tenant().equals(caller.tenant())
                        : operation.belongsTo(caller))
                .filter(operation -> isAbout(actions.presentArguments(operation), sent, paths, asked));
        Stream<StoredOperation> erased = byKey ? erasedHoldersOfKey(undone, caller, request, keys) : Stream.empty();
        List<StoredOperation> matches = Stream.concat(readable, erased)
                .filter(operation ->
                        operation.effect() != Effect.NOT_APPLIED || operation.state() == OperationState.UNDONE)
                .toList();
        List<StoredOperation> notUndone = matches.stream()
                .filter(operation -> operation.state() != OperationState.UNDONE)
                .toList();
        return switch (notUndone.size()) {
            case 0 -> matches.stream().max(Comparator.comparing(StoredOperation::id));
            case 1 -> Optional.of(notUndone.get(0));
            default -> Optional.empty();
        };
    }

    /** Erasure and retention leave only the hash of a key, and that must still keep an undo from happening twice. */
    private Stream<StoredOperation> erasedHoldersOfKey(
            RegisteredTool undone, Caller caller, SideEffectRequest request, List<String> keys) {
        List<StoredOperation> holders =
                fingerprints.keyHashFor(undone, Objects.requireNonNull(request.arguments()), caller).stream()
                        .flatMap(hash ->
                                ledger
                                        .read(Lookup.forAnyTask(Scopes.of(caller), null, hash, null))
                                        .operations()
                                        .stream()
                                        .filter(operation -> operation.holdsKey(hash)))
                        .toList();
        // There is no amount left to compare, so a call that has one may be for only a part of what still stands.
        boolean mayBePart = SentArguments.hasNumberBesides(
                        Objects.requireNonNull(request.action().arguments()), keys)
                && holders.stream().anyMatch(operation -> operation.effect() != Effect.NOT_APPLIED);
        return mayBePart
                ? Stream.empty()
                : holders.stream().filter(operation -> actions.presentArguments(operation) == null);
    }

    /** The parts of a composite value are compared by name, whatever order the model wrote them in. */
    private static Subjects valuesAt(List<String> paths, String arguments) {
        try {
            return Subjects.of(paths, SORTING.writeValueAsString(Json.read(arguments)));
        } catch (JsonProcessingException decryptedWithAWrongKey) {
            return Subjects.NONE;
        }
    }

    /** A refund of 10 does not undo a charge of 50, so the numbers that both calls have must agree too. */
    private static boolean isAbout(@Nullable String original, String sent, List<String> paths, Subjects asked) {
        return original != null
                && asked.areSpeltLike(valuesAt(paths, original))
                && SentArguments.haveSameNumbers(original, sent);
    }
}
