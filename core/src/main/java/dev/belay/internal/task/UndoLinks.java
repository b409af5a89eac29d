package dev.belay.internal.task;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.SentArguments;
import dev.belay.internal.plan.Subjects;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.Actions;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.spi.ToolParameter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the operation that a model's call of an undo is about. Thread-safe. */
public final class UndoLinks {
    private static final int MOST_CANDIDATES = 1000;

    private final Ledger ledger;
    private final ToolRegistry tools;
    private final ToolVersions versions;
    private final Actions actions;

    public UndoLinks(Ledger ledger, ToolRegistry tools, ToolVersions versions, Actions actions) {
        this.ledger = ledger;
        this.tools = tools;
        this.versions = versions;
        this.actions = actions;
    }

    /**
     * The tenant's one operation with the call's operation key, or the conversation's with its subjects, or the last that was undone if none stands. Empty if the
     * tool is no undo, or there is not exactly one: the call is then an ordinary side effect.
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
                .sorted()
                .toList();
        List<String> paths = keys.isEmpty() ? undone.effect().subjects() : keys;
        String sent = request.action().arguments();
        Subjects asked = Subjects.of(paths, sent);

        // A key is found in any conversation, by the label under which an operator would search for it.
        Stream<String> searches = Stream.concat(
                Stream.of(caller.conversationId()), keys.isEmpty() ? Stream.empty() : Stream.of(labelOf(undone, sent)));
        OperationQuery ofTool = OperationQuery.all()
                .withTool(versions.storedName(undone.name()))
                .withNewestFirst(true)
                .withLimit(MOST_CANDIDATES);
        Map<Boolean, List<StoredOperation>> standing = searches
                .flatMap(search -> ledger.list(ofTool.withSearch(search)).items().stream())
                .collect(Collectors.toMap(StoredOperation::id, Function.identity(), (one, same) -> one, TreeMap::new))
                .descendingMap()
                .values()
                .stream()
                .filter(operation -> (keys.isEmpty()
                                ? operation.belongsTo(caller)
                                : operation.intent().caller().tenant().equals(caller.tenant()))
                        && (operation.effect() != Effect.NOT_APPLIED || operation.state() == OperationState.UNDONE))
                .filter(operation -> isAbout(actions.of(operation).arguments(), sent, paths, asked))
                .collect(Collectors.partitioningBy(operation -> operation.state() != OperationState.UNDONE));
        List<StoredOperation> stands = Objects.requireNonNull(standing.get(true));
        return stands.isEmpty()
                ? Objects.requireNonNull(standing.get(false)).stream().findFirst()
                : Optional.of(stands.get(0)).filter(only -> stands.size() == 1);
    }

    private static String labelOf(RegisteredTool undone, @Nullable String sent) {
        return undone.definition().parameters().stream()
                .filter(ToolParameter::operationKey)
                .flatMap(key -> Subjects.of(List.of(key.name()), sent).values().values().stream()
                        .flatMap(List::stream))
                .collect(Collectors.joining(", "));
    }

    /** A refund of 10 does not undo a charge of 50, so the numbers that both calls have must agree too. */
    private static boolean isAbout(
            @Nullable String original, @Nullable String sent, List<String> paths, Subjects asked) {
        return original != null
                && sent != null
                && asked.areSpeltLike(Subjects.of(paths, original))
                && SentArguments.haveSameNumbers(original, sent);
    }
}
