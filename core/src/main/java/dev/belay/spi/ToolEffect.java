package dev.belay.spi;

import dev.belay.annotations.SideEffect;
import dev.belay.internal.WrittenAsFields;
import java.time.Duration;
import java.util.List;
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

    private ToolEffect(
            Kind kind,
            Duration keyTtl,
            boolean approval,
            boolean singleChange,
            boolean fallback,
            String dependency,
            List<String> scopes,
            String owner,
            String formerly) {
        if (keyTtl.isNegative() || (kind == Kind.KEYED) == keyTtl.isZero()) {
            throw new IllegalArgumentException("A keyed tool needs a positive keyTtl, and no other kind takes one");
        }
        if (kind == Kind.READ_ONLY
                && (approval || singleChange || fallback || !owner.isEmpty() || !formerly.isEmpty())) {
            throw new IllegalArgumentException(
                    "A read takes only a dependency and scopes; declare a side effect instead");
        }
        this.kind = kind;
        this.keyTtl = keyTtl;
        this.approval = approval;
        this.singleChange = singleChange;
        this.fallback = fallback;
        this.dependency = dependency;
        this.scopes = List.copyOf(scopes);
        this.owner = owner;
        this.formerly = formerly;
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
        return new ToolEffect(kind, keyTtl, false, false, false, "", List.of(), "", "");
    }

    public boolean isReadOnly() {
        return kind == Kind.READ_ONLY;
    }

    public ToolEffect withApproval() {
        return new ToolEffect(kind, keyTtl, true, singleChange, fallback, dependency, scopes, owner, formerly);
    }

    public ToolEffect withSingleChange() {
        return new ToolEffect(kind, keyTtl, approval, true, fallback, dependency, scopes, owner, formerly);
    }

    public ToolEffect withFallback() {
        return new ToolEffect(kind, keyTtl, approval, singleChange, true, dependency, scopes, owner, formerly);
    }

    public ToolEffect withDependency(String dependency) {
        return new ToolEffect(kind, keyTtl, approval, singleChange, fallback, dependency, scopes, owner, formerly);
    }

    public ToolEffect withScopes(String... scopes) {
        return new ToolEffect(
                kind, keyTtl, approval, singleChange, fallback, dependency, List.of(scopes), owner, formerly);
    }

    public ToolEffect withOwner(String owner) {
        return new ToolEffect(kind, keyTtl, approval, singleChange, fallback, dependency, scopes, owner, formerly);
    }

    /** As {@link SideEffect#formerly()}. */
    public ToolEffect withFormerly(String formerly) {
        return new ToolEffect(kind, keyTtl, approval, singleChange, fallback, dependency, scopes, owner, formerly);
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
                + ", owner=" + owner + (formerly.isEmpty() ? "" : ", formerly=" + formerly) + "]";
    }

    private List<Object> values() {
        return List.of(kind, keyTtl, approval, singleChange, fallback, dependency, scopes, owner, formerly);
    }
}
