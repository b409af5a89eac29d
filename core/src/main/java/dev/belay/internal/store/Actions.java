package dev.belay.internal.store;

import dev.belay.Caller;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.operation.Intent.Terms;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.plan.Action;
import dev.belay.internal.plan.Subjects;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.internal.wording.Labels;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says what a call or a stored operation does: its label, its masked arguments and its subjects. Thread-safe. */
public final class Actions {
    private final StoredValues values;
    private final ToolVersions versions;
    private final Map<String, Terms> termsByTool;

    public Actions(ToolRegistry tools, StoredValues values, ToolVersions versions, boolean callsOnSettled) {
        this.values = values;
        this.versions = versions;
        termsByTool = tools.sideEffects().values().stream()
                .collect(Collectors.toUnmodifiableMap(
                        RegisteredTool::name,
                        tool -> new Terms(
                                Labels.templateOf(tool.definition()),
                                tool.effect().subjects(),
                                callsOnSettled,
                                tool.effect().transactional())));
    }

    public Terms termsOf(RegisteredTool tool) {
        return Objects.requireNonNull(termsByTool.get(tool.name()));
    }

    /** The arguments are null if they could not be bound. */
    public Action of(RegisteredTool tool, @Nullable Arguments arguments) {
        Terms terms = termsOf(tool);
        if (arguments == null) {
            return new Action(tool.name(), terms.label(), null, Subjects.NONE);
        }
        String plain = Arguments.shown(arguments.stored());
        return new Action(
                tool.name(), terms.label(), arguments.masked().orElse(plain), Subjects.of(terms.subjects(), plain));
    }

    /** A label or a subject that was declared after the operation was recorded counts too. */
    public Action of(StoredOperation operation) {
        String tool = versions.nameOf(operation);
        Terms stored = operation.intent().terms();
        Terms declared = termsByTool.getOrDefault(tool, Terms.NONE);
        List<String> subjects = stored.subjects().isEmpty() ? declared.subjects() : stored.subjects();

        Payload payload = operation.payload();
        String opened = values.open(payload.arguments(), operation.id());
        String plain = opened == null ? null : Arguments.shown(opened);
        String masked =
                payload.shownArguments() == null ? plain : values.open(payload.shownArguments(), operation.id());
        return new Action(
                tool,
                stored.label().isEmpty() ? declared.label() : stored.label(),
                masked,
                Subjects.of(subjects, plain != null ? plain : masked));
    }

    /** An operation's masked arguments under the names that its tool has now; null if they cannot be read. */
    public @Nullable String presentArguments(StoredOperation operation) {
        String arguments = of(operation).arguments();
        return arguments == null ? null : versions.inPresentTerms(arguments, operation);
    }

    public static String label(Action action, Caller caller) {
        return Labels.of(action.tool(), action.label(), action.arguments(), caller);
    }
}
