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

    private ToolEffect(Builder builder) {
        builder.check();
        kind = builder.kind;
        keyTtl = builder.keyTtl;
        approval = builder.approval;
        singleChange = builder.singleChange;
        fallback = builder.fallback;
        dependency = builder.dependency;
        scopes = builder.scopes;
        owner = builder.owner;
        formerly = builder.formerly;
        broadDependency = builder.broadDependency;
        rejectOn = builder.rejectOn;
        subjects = builder.subjects;
        repeatable = builder.repeatable;
        finalAfter = builder.finalAfter;
        label = builder.label;
        confirm = builder.confirm;
        transactional = builder.transactional;
        undoes = builder.undoes;
        hidden = builder.hidden;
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
        return new ToolEffect(new Builder(kind, keyTtl));
    }

    public boolean isReadOnly() {
        return kind == Kind.READ_ONLY;
    }

    public ToolEffect withApproval() {
        return with(builder -> builder.approval = true);
    }

    public ToolEffect withSingleChange() {
        return with(builder -> builder.singleChange = true);
    }

    public ToolEffect withFallback() {
        return with(builder -> builder.fallback = true);
    }

    public ToolEffect withDependency(String dependency) {
        return with(builder -> {
            builder.dependency = dependency;
            builder.broadDependency = false;
        });
    }

    /**
     * As {@link #withDependency}, for a service whose tools do unrelated things, such as an MCP server. Once the user has been
     * told of a doubt, it holds back only its own tool.
     */
    public ToolEffect withBroadDependency(String dependency) {
        return with(builder -> {
            builder.dependency = dependency;
            builder.broadDependency = true;
        });
    }

    public ToolEffect withScopes(String... scopes) {
        return with(builder -> builder.scopes = List.of(scopes));
    }

    public ToolEffect withOwner(String owner) {
        return with(builder -> builder.owner = owner);
    }

    /** As {@link SideEffect#formerly()}. */
    public ToolEffect withFormerly(String formerly) {
        return with(builder -> builder.formerly = formerly);
    }

    /** As {@link SideEffect#rejectOn()}. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final ToolEffect withRejectOn(Class<? extends Throwable>... types) {
        return with(builder -> builder.rejectOn = RejectionTypes.checked(List.of(types)));
    }

    /**
     * As {@code @Subject} on these properties of the arguments. A nested one is written {@code order.id}, and a path leads
     * through every element of an array. The last part of a path is the subject's name.
     */
    public ToolEffect withSubjects(String... paths) {
        return with(builder -> builder.subjects = List.of(paths));
    }

    /** As {@link SideEffect#repeatable()}. */
    public ToolEffect withRepeatable() {
        return with(builder -> builder.repeatable = true);
    }

    /** As {@code @Reconciles(finalAfter = ...)}, for a tool that has a reconciler. */
    public ToolEffect withFinalAfter(Duration finalAfter) {
        if (finalAfter.isNegative() || finalAfter.isZero()) {
            throw new IllegalArgumentException("finalAfter must be positive, but is " + finalAfter);
        }
        return with(builder -> builder.finalAfter = finalAfter);
    }

    /** As {@link SideEffect#label()}. */
    public ToolEffect withLabel(String label) {
        return with(builder -> builder.label = label);
    }

    /** As {@link SideEffect#confirm()}. */
    public ToolEffect withConfirm() {
        return with(builder -> builder.confirm = true);
    }

    /** The same effect with no question to the user, for a test of something else. */
    public ToolEffect withoutConfirm() {
        return with(builder -> builder.confirm = false);
    }

    /** As {@link SideEffect#transactional()}. */
    public ToolEffect withTransactional() {
        return with(builder -> builder.transactional = true);
    }

    /** As {@code @Undoes} on a method that is also a tool. */
    public ToolEffect withUndoes(String tool) {
        return with(builder -> builder.undoes = tool);
    }

    /** Keeps an undo from models and from {@code Task.call}, as {@code @Undoes} does on a method that is no tool. */
    public ToolEffect withHidden() {
        return with(builder -> builder.hidden = true);
    }

    private ToolEffect with(Consumer<Builder> change) {
        Builder builder = new Builder(kind, keyTtl);
        builder.approval = approval;
        builder.singleChange = singleChange;
        builder.fallback = fallback;
        builder.dependency = dependency;
        builder.scopes = scopes;
        builder.owner = owner;
        builder.formerly = formerly;
        builder.broadDependency = broadDependency;
        builder.rejectOn = rejectOn;
        builder.subjects = subjects;
        builder.repeatable = repeatable;
        builder.finalAfter = finalAfter;
        builder.label = label;
        builder.confirm = confirm;
        builder.transactional = transactional;
        builder.undoes = undoes;
        builder.hidden = hidden;
        change.accept(builder);
        return new ToolEffect(builder);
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
    private static final class Builder {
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

        Builder(Kind kind, Duration keyTtl) {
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
