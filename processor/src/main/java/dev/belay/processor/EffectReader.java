package dev.belay.processor;

import static dev.belay.processor.Annotations.BELAY;

import com.palantir.javapoet.ClassName;
import dev.belay.processor.ToolClass.Effect;
import dev.belay.processor.ToolClass.Kind;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.DeclaredType;

/** Reads what a tool does to the world, from the nearest declaration that says. */
final class EffectReader {
    private static final String READ_ONLY = BELAY + "ReadOnly";
    static final String SIDE_EFFECT = BELAY + "SideEffect";
    private static final String IDEMPOTENT = BELAY + "Idempotent";
    private static final Set<String> TOO_BROAD =
            Set.of("java.lang.Throwable", "java.lang.Exception", "java.lang.RuntimeException");
    private static final String[] NEVER_A_REFUSAL = {
        "java.lang.Error",
        "java.io.IOException",
        "java.io.UncheckedIOException",
        "java.util.concurrent.TimeoutException",
        "java.lang.InterruptedException",
        "java.util.concurrent.CancellationException",
        "java.util.concurrent.CompletionException",
        "java.util.concurrent.ExecutionException",
        "java.lang.reflect.InvocationTargetException",
        "java.lang.reflect.UndeclaredThrowableException"
    };
    private static final Pattern DURATION = Pattern.compile("0*[1-9][0-9]{0,6}[smhd]");

    private final Mirrors mirrors;
    private final Problems problems;

    EffectReader(Mirrors mirrors, Problems problems) {
        this.mirrors = mirrors;
        this.problems = problems;
    }

    static Optional<Annotation> first(Annotations annotations) {
        return effects(annotations).findFirst();
    }

    private static Stream<Annotation> effects(Annotations annotations) {
        return annotations.all().stream()
                .filter(annotation ->
                        List.of(READ_ONLY, SIDE_EFFECT, IDEMPOTENT).contains(annotation.name()));
    }

    Effect read(Member member, String tool) {
        Optional<Annotation> first = first(member.annotations());
        if (first.isEmpty()) {
            problems.add(
                    member.nearest(),
                    "Tool '%s' does not declare its effect. Add @ReadOnly if it changes nothing, @SideEffect if it does, or @Idempotent if a repeat is safe.%s",
                    tool,
                    problems.hasSource(member.nearest()) ? "" : " To annotate an inherited tool, override it.");
            return effect(Kind.SIDE_EFFECT, Duration.ZERO, Optional.empty());
        }
        Element declaration = first.get().element();
        checkAgreement(member, declaration, tool);
        Annotations declared = Annotations.on(declaration);
        Optional<Annotation> readOnly = declared.find(READ_ONLY);
        if (readOnly.isPresent()) {
            effects(declared)
                    .filter(other -> !other.name().equals(READ_ONLY))
                    .forEach(other -> problems.add(
                            other,
                            "Tool '%s' is both @ReadOnly and @%s. If it changes anything, remove @ReadOnly; if not, remove @%2$s.",
                            tool,
                            other.simpleName()));
            return effect(Kind.READ_ONLY, Duration.ZERO, readOnly);
        }
        // An override that adds only @Idempotent keeps the approval and scopes that it inherits.
        Optional<Annotation> options = member.annotations().find(SIDE_EFFECT);
        Optional<Annotation> idempotent = declared.find(IDEMPOTENT);
        if (idempotent.isEmpty()) {
            return effect(Kind.SIDE_EFFECT, Duration.ZERO, options);
        }
        if (idempotent.get().flag("natural")) {
            if (idempotent.get().written("keyTtl").isPresent()) {
                problems.addOnAttribute(
                        idempotent.get(),
                        "keyTtl",
                        "Tool '%s' is naturally idempotent, so it has no key to expire. Remove keyTtl, or natural = true.",
                        tool);
            }
            options.filter(found -> found.flag("repeatable"))
                    .ifPresent(found -> problems.addOnAttribute(
                            found,
                            "repeatable",
                            "Tool '%s' is naturally idempotent, so it already runs whenever it is called. Remove repeatable, or natural = true if a second call changes more.",
                            tool));
            return effect(Kind.NATURAL, Duration.ZERO, options);
        }
        if (member.type().getParameterTypes().stream().noneMatch(ToolReader::isAttempt)) {
            problems.add(
                    idempotent.get(),
                    "Tool '%s' is @Idempotent but cannot send its key. Add an Attempt parameter and pass attempt.idempotencyKey() to the service; or, if repeating is harmless in itself, say natural = true.",
                    tool);
        }
        return effect(Kind.KEYED, duration(idempotent.get(), "keyTtl", problems), options);
    }

    /** Of two supertypes that do not extend one another, neither has the last word. */
    private void checkAgreement(Member member, Element chosen, String tool) {
        List<ExecutableElement> declaring = member.declarations().stream()
                .filter(method -> !spelling(method).isEmpty())
                .toList();
        for (ExecutableElement other : declaring) {
            String owner = Mirrors.owner(other).getQualifiedName().toString();
            boolean overridden = declaring.stream()
                    .anyMatch(method -> !method.equals(other)
                            && mirrors.is(Mirrors.owner(method).asType(), owner));
            if (!overridden && !spelling(other).equals(spelling(chosen))) {
                problems.add(
                        member.nearest(),
                        "Tool '%s' inherits different effects from %s and %s. Override it and declare the one that holds.",
                        tool,
                        Mirrors.owner(chosen).getSimpleName(),
                        Mirrors.owner(other).getSimpleName());
            }
        }
    }

    private static Set<String> spelling(Element method) {
        return effects(Annotations.on(method))
                .map(annotation -> annotation.mirror().toString())
                .collect(Collectors.toSet());
    }

    static Duration duration(Annotation annotation, String attribute, Problems problems) {
        String text = annotation.text(attribute);
        if (DURATION.matcher(text).matches()) {
            return Duration.parse((text.endsWith("d") ? "P" : "PT") + text);
        }
        problems.addOnAttribute(
                annotation,
                attribute,
                "%s \"%s\" is not a duration. Write a whole number from 1 to 9999999 and s, m, h or d, such as \"90s\" or \"24h\".",
                attribute,
                text);
        return Duration.ZERO;
    }

    private Effect effect(Kind kind, Duration keyTtl, Optional<Annotation> annotation) {
        if (annotation.isEmpty()) {
            return new Effect(
                    kind, keyTtl, false, false, false, "", List.of(), "", "", List.of(), false, "", false, false);
        }
        Annotation options = annotation.get();
        if (options.texts("scopes").stream().anyMatch(String::isBlank)) {
            problems.addOnAttribute(options, "scopes", "A scope is blank. Name it, or remove it.");
        }
        return new Effect(
                kind,
                keyTtl,
                options.flag("approval"),
                options.flag("singleChange"),
                options.flag("fallback"),
                options.text("dependency"),
                options.texts("scopes"),
                options.text("owner"),
                options.text("formerly"),
                rejectOn(options),
                options.flag("repeatable"),
                options.text("label"),
                options.flag("confirm"),
                options.flag("transactional"));
    }

    /** Refuses the types that core's {@code RejectionTypes} would refuse at start-up. */
    private List<ClassName> rejectOn(Annotation options) {
        List<DeclaredType> types = options.types("rejectOn");
        for (DeclaredType type : types) {
            Mirrors.requireResolved(type);
            if (TOO_BROAD.contains(Mirrors.name(type)) || mirrors.is(type, NEVER_A_REFUSAL)) {
                problems.addOnAttribute(
                        options,
                        "rejectOn",
                        "rejectOn cannot name %s, which may also be thrown after a change. Name the exceptions with which the tool refuses a call.",
                        Mirrors.show(type));
            } else if (!mirrors.isVisible(type.asElement())) {
                problems.addOnAttribute(
                        options,
                        "rejectOn",
                        "The wrapper cannot name %s, which is private or hidden in another package. Make it visible to the tool class's package.",
                        Mirrors.show(type));
            }
        }
        return types.stream().map(type -> ClassName.get(Mirrors.element(type))).toList();
    }
}
