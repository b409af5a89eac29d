package dev.belay.spi;

import dev.belay.annotations.SideEffect;
import dev.belay.internal.RejectionTypes;
import dev.belay.internal.WrittenAsFields;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a tool declares about itself: the values of its effect annotations. Immutable. */
@WrittenAsFields
public final class ToolEffect {

    /** When a repeat is safe. A later release may add constants. */
    public enum Kind {
        /** Always: nothing changes. */
        READ_ONLY,
        /** Only when every earlier attempt is known not applied. */
        SIDE_EFFECT,
        /** Also while the service remembers the key. */
        KEYED,
        /** Always, within the call that asked. */
        NATURAL
    }

    private final Kind kind;
    private final Duration keyTtl;
    private final boolean approval;
    private final boolean singleChange;
    private final boolean fallback;
    private final String dependency;
    private final List<String> scopes;
    private final String owner;
    private final String formerly;
    private final boolean broadDependency;
    private final List<Class<? extends Throwable>> rejectOn;
    private final List<String> subjects;
    private final boolean repeatable;
    private final Duration finalAfter;
    private final String label;
    private final boolean confirm;
    private final boolean transactional;
    private final String undoes;
    private final boolean hidden;

    private ToolEffect(Draft draft) {
        draft.check();
        kind = draft.kind;
        keyTtl = draft.keyTtl;
        approval = draft.approval;
        singleChange = draft.singleChange;
        fallback = draft.fallback;
        dependency = draft.dependency;
        scopes = draft.scopes;
        owner = draft.owner;
        formerly = draft.formerly;
        broadDependency = draft.broadDependency;
        rejectOn = draft.rejectOn;
        subjects = draft.subjects;
        repeatable = draft.repeatable;
        finalAfter = draft.finalAfter;
        label = draft.label;
        confirm = draft.confirm;
        transactional = draft.transactional;
        undoes = draft.undoes;
        hidden = draft.hidden;
    }

    /** As {@code @ReadOnly}. */
    public static ToolEffect readOnly() {
        return of(Kind.READ_ONLY, Duration.ZERO);
    }

    /** As {@link SideEffect}, with none of its options. */
    public static ToolEffect sideEffect() {
        return of(Kind.SIDE_EFFECT, Duration.ZERO);
    }

    /** As {@code @Idempotent}: the service remembers a key for this long. */
    public static ToolEffect idempotent(Duration keyTtl) {
        return of(Kind.KEYED, keyTtl);
    }

    /** As {@code @Idempotent(natural = true)}. */
    public static ToolEffect naturallyIdempotent() {
        return of(Kind.NATURAL, Duration.ZERO);
    }

    private static ToolEffect of(Kind kind, Duration keyTtl) {
        return new ToolEffect(new Draft(kind, keyTtl));
    }

    public boolean isReadOnly() {
        return kind == Kind.READ_ONLY;
    }

    public ToolEffect withApproval() {
        return with(draft -> draft.approval = true);
    }

    public ToolEffect withSingleChange() {
        return with(draft -> draft.singleChange = true);
    }

    public ToolEffect withFallback() {
        return with(draft -> draft.fallback = true);
    }

    public ToolEffect withDependency(String dependency) {
        return with(draft -> {
            draft.dependency = dependency;
            draft.broadDependency = false;
        });
    }

    /**
     * As {@link #withDependency}, for a service whose tools do unrelated things, such as an MCP server. Once the user has been
     * told of a doubt, it holds back only its own tool.
     */
    public ToolEffect withBroadDependency(String dependency) {
        return with(draft -> {
            draft.dependency = dependency;
            draft.broadDependency = true;
        });
    }

    public ToolEffect withScopes(String... scopes) {
        return with(draft -> draft.scopes = List.of(scopes));
    }

    public ToolEffect withOwner(String owner) {
        return with(draft -> draft.owner = owner);
    }

    /** As {@link SideEffect#formerly()}. */
    public ToolEffect withFormerly(String formerly) {
        return with(draft -> draft.formerly = formerly);
    }

    /** As {@link SideEffect#rejectOn()}. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final ToolEffect withRejectOn(Class<? extends Throwable>... types) {
        return with(draft -> draft.rejectOn = RejectionTypes.checked(List.of(types)));
    }

    /**
     * As {@code @Subject} on these properties of the arguments. A nested one is written {@code order.id}, and a path leads
     * through every element of an array. The last part of a path is the subject's name.
     */
    public ToolEffect withSubjects(String... paths) {
        return with(draft -> draft.subjects = List.of(paths));
    }

    /** As {@link SideEffect#repeatable()}. */
    public ToolEffect withRepeatable() {
        return with(draft -> draft.repeatable = true);
    }

    /** As {@code @Reconciles(finalAfter = ...)}, for a tool that has a reconciler. */
    public ToolEffect withFinalAfter(Duration finalAfter) {
        if (finalAfter.isNegative() || finalAfter.isZero()) {
            throw new IllegalArgumentException("finalAfter must be positive, but is " + finalAfter);
        }
        return with(draft -> draft.finalAfter = finalAfter);
    }

    /** As {@link SideEffect#label()}. */
    public ToolEffect withLabel(String label) {
        return with(draft -> draft.label = label);
    }

    /** As {@link SideEffect#confirm()}. */
    public ToolEffect withConfirm() {
        return with(draft -> draft.confirm = true);
    }

    /** The same effect with no question to the user, for a test of something else. */
    public ToolEffect withoutConfirm() {
        return with(draft -> draft.confirm = false);
    }

    /** As {@link SideEffect#transactional()}. */
    public ToolEffect withTransactional() {
        return with(draft -> draft.transactional = true);
    }

    /** As {@code @Undoes} on a method that is also a tool. */
    public ToolEffect withUndoes(String tool) {
        return with(draft -> draft.undoes = tool);
    }

    /** Keeps an undo from models and from {@code Task.call}, as {@code @Undoes} does on a method that is no tool. */
    public ToolEffect withHidden() {
        return with(draft -> draft.hidden = true);
    }

    private ToolEffect with(Consumer<Draft> change) {
        Draft draft = new Draft(kind, keyTtl);
        draft.approval = approval;
        draft.singleChange = singleChange;
        draft.fallback = fallback;
        draft.dependency = dependency;
        draft.scopes = scopes;
        draft.owner = owner;
        draft.formerly = formerly;
        draft.broadDependency = broadDependency;
        draft.rejectOn = rejectOn;
        draft.subjects = subjects;
        draft.repeatable = repeatable;
        draft.finalAfter = finalAfter;
        draft.label = label;
        draft.confirm = confirm;
        draft.transactional = transactional;
        draft.undoes = undoes;
        draft.hidden = hidden;
        change.accept(draft);
        return new ToolEffect(draft);
    }

    /** When a repeat is safe. */
    public Kind kind() {
        return kind;
    }

    /** How long the service remembers a key; zero unless the kind is {@code KEYED}. */
    public Duration keyTtl() {
        return keyTtl;
    }

    /** See {@link SideEffect#approval()}. */
    public boolean approval() {
        return approval;
    }

    /** See {@link SideEffect#singleChange()}. */
    public boolean singleChange() {
        return singleChange;
    }

    /** See {@link SideEffect#fallback()}. */
    public boolean fallback() {
        return fallback;
    }

    /** See {@link SideEffect#dependency()}; empty for none. */
    public String dependency() {
        return dependency;
    }

    /** See {@link SideEffect#scopes()}. */
    public List<String> scopes() {
        return scopes;
    }

    /** See {@link SideEffect#owner()}; empty for the default. */
    public String owner() {
        return owner;
    }

    /** See {@link SideEffect#formerly()}; empty for none. */
    public String formerly() {
        return formerly;
    }

    /** Whether the dependency was given by {@link #withBroadDependency}. */
    public boolean broadDependency() {
        return broadDependency;
    }

    /** See {@link SideEffect#rejectOn()}. */
    public List<Class<? extends Throwable>> rejectOn() {
        return rejectOn;
    }

    /** See {@link #withSubjects}. */
    public List<String> subjects() {
        return subjects;
    }

    /** See {@link SideEffect#repeatable()}. */
    public boolean repeatable() {
        return repeatable;
    }

    /** See {@link #withFinalAfter}; zero if a look-up that finds nothing is never final. */
    public Duration finalAfter() {
        return finalAfter;
    }

    /** See {@link SideEffect#label()}; empty for the default. */
    public String label() {
        return label;
    }

    /** See {@link SideEffect#confirm()}. */
    public boolean confirm() {
        return confirm;
    }

    /** See {@link SideEffect#transactional()}. */
    public boolean transactional() {
        return transactional;
    }

    /** The tool that this one reverses; empty for none. */
    public String undoes() {
        return undoes;
    }

    /** See {@link #withHidden}. */
    public boolean hidden() {
        return hidden;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ToolEffect that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    @Override
    public String toString() {
        return "ToolEffect[kind=" + kind + ", keyTtl=" + keyTtl + ", approval=" + approval + ", singleChange="
                + singleChange + ", fallback=" + fallback + ", dependency=" + dependency + ", scopes=" + scopes
                + ", owner=" + owner + ", formerly=" + formerly + ", broadDependency=" + broadDependency + ", rejectOn="
                + rejectOn + ", subjects=" + subjects + ", repeatable=" + repeatable + ", finalAfter=" + finalAfter
                + ", label=" + label + ", confirm=" + confirm + ", transactional=" + transactional + ", undoes="
                + undoes + ", hidden=" + hidden + "]";
    }

    private List<Object> values() {
        return List.of(
                kind,
                keyTtl,
                approval,
                singleChange,
                fallback,
                dependency,
                scopes,
                owner,
                formerly,
                broadDependency,
                rejectOn,
                subjects,
                repeatable,
                finalAfter,
                label,
                confirm,
                transactional,
                undoes,
                hidden);
    }

    /** The values of an effect while one of them is being changed. */
    private static final class Draft {
        final Kind kind;
        final Duration keyTtl;
        boolean approval;
        boolean singleChange;
        boolean fallback;
        String dependency = "";
        List<String> scopes = List.of();
        String owner = "";
        String formerly = "";
        boolean broadDependency;
        List<Class<? extends Throwable>> rejectOn = List.of();
        List<String> subjects = List.of();
        boolean repeatable;
        Duration finalAfter = Duration.ZERO;
        String label = "";
        boolean confirm;
        boolean transactional;
        String undoes = "";
        boolean hidden;

        Draft(Kind kind, Duration keyTtl) {
            this.kind = kind;
            this.keyTtl = keyTtl;
        }

        void check() {
            if (keyTtl.isNegative() || (kind == Kind.KEYED) == keyTtl.isZero()) {
                throw new IllegalArgumentException("A keyed tool needs a positive keyTtl, and no other kind takes one");
            }
            boolean hasFlag = approval || singleChange || fallback || repeatable || confirm || transactional || hidden;
            boolean hasValue = !(owner.isEmpty()
                    && formerly.isEmpty()
                    && label.isEmpty()
                    && undoes.isEmpty()
                    && subjects.isEmpty()
                    && finalAfter.isZero());
            if (kind == Kind.READ_ONLY && (hasFlag || hasValue)) {
                throw new IllegalArgumentException(
                        "A read takes only a dependency, scopes and rejectOn; declare a side effect instead");
            }
            if (kind == Kind.NATURAL && repeatable) {
                throw new IllegalArgumentException(
                        "A naturally idempotent tool already runs whenever it is called, so it cannot be repeatable");
            }
        }
    }
}
