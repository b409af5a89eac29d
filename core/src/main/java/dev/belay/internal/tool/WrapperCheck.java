package dev.belay.internal.tool;

import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.belay.annotations.Undoes;
import dev.belay.internal.ToolMethods;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Checks a wrapper's definitions against the annotations of the class that was registered. If a wrapper is stale, or an
 * anonymous subclass adds annotations, a tool, an approval or a reconciler would otherwise be silently ignored.
 */
final class WrapperCheck {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}.]*)[^{}]*}");

    private WrapperCheck() {}

    static void verify(Class<?> type, List<ToolDefinition> definitions) {
        Collection<List<Method>> members = ToolMethods.members(type);
        for (List<Method> declarations : members) {
            String method = declarations.get(0).getName();
            Optional<Annotation> tool = declarations.stream()
                    .flatMap(each -> ToolMethods.toolOn(each).stream())
                    .findFirst();
            Optional<Undoes> undoes = nearest(declarations, Undoes.class);
            if (tool.isPresent() || undoes.isPresent()) {
                ToolDefinition definition = definitions.stream()
                        .filter(each -> declarations.contains(each.method().orElseThrow()))
                        .findFirst()
                        .orElseThrow(() -> ToolMethods.stale(
                                type, "it lacks the " + (tool.isPresent() ? "tool " : "undo ") + method));
                String name = tool.map(found -> ToolMethods.nameOf(found, declarations.get(0)))
                        .orElse(method);
                if (!definition.name().equals(name)
                        || !effectOf(declarations)
                                .map(declared -> undoes.isEmpty() || declared.isReadOnly()
                                        ? declared
                                        : asUndo(declared, undoes.get(), tool.isEmpty()))
                                .map(declared -> withDerived(declared, definition))
                                .equals(Optional.of(definition.effect()))
                        || !hasSameParameterAnnotations(declarations, definition)) {
                    throw ToolMethods.stale(type, "the tool " + method + " has other annotations");
                }
                if (definition.reconciler().isPresent()
                        && !definition.effect().finalAfter().equals(finalAfter(members, definition.name()))) {
                    throw ToolMethods.stale(type, "the reconciler of " + method + " has another finalAfter");
                }
            }
            Optional<String> reconciled =
                    nearest(declarations, Reconciles.class).map(Reconciles::value);
            if (reconciled.isPresent()
                    && definitions.stream()
                            .noneMatch(each -> each.name().equals(reconciled.get())
                                    && each.reconciler().isPresent())) {
                throw ToolMethods.stale(type, "it lacks the reconciler " + method);
            }
        }
    }

    private static ToolEffect asUndo(ToolEffect declared, Undoes undoes, boolean hidden) {
        ToolEffect effect = declared.withUndoes(undoes.value());
        return hidden ? effect.withHidden() : effect;
    }

    /** Adds what the processor has worked out from other declarations than the method's own. */
    private static ToolEffect withDerived(ToolEffect declared, ToolDefinition definition) {
        if (declared.isReadOnly()) {
            return declared;
        }
        ToolEffect generated = definition.effect();
        ToolEffect effect = declared.withSubjects(generated.subjects().toArray(String[]::new));
        effect = isSameLabel(declared.label(), definition) ? effect.withLabel(generated.label()) : effect;
        return generated.finalAfter().isZero() ? effect : effect.withFinalAfter(generated.finalAfter());
    }

    /**
     * The processor respells a placeholder that uses a Java name, which a class file may not have. So a placeholder is compared
     * only if it starts with a name that the model sends, and only that far.
     */
    private static boolean isSameLabel(String declared, ToolDefinition definition) {
        String generated = definition.effect().label();
        List<String> sent =
                definition.parameters().stream().map(ToolParameter::name).toList();
        List<String> before = argumentsIn(declared);
        List<String> after = argumentsIn(generated);
        return List.of(PLACEHOLDER.split(declared, -1)).equals(List.of(PLACEHOLDER.split(generated, -1)))
                && IntStream.range(0, before.size())
                        .allMatch(i ->
                                !sent.contains(before.get(i)) || before.get(i).equals(after.get(i)));
    }

    private static List<String> argumentsIn(String label) {
        return PLACEHOLDER.matcher(label).results().map(found -> found.group(1)).toList();
    }

    private static Duration finalAfter(Collection<List<Method>> members, String tool) {
        return members.stream()
                .flatMap(declarations -> nearest(declarations, Reconciles.class).stream())
                .filter(reconciles -> reconciles.value().equals(tool)
                        && !reconciles.finalAfter().isEmpty())
                .map(reconciles -> duration(reconciles.finalAfter()))
                .findFirst()
                .orElse(Duration.ZERO);
    }

    private static Duration duration(String text) {
        return Duration.parse((text.endsWith("d") ? "P" : "PT") + text);
    }

    private static boolean hasSameParameterAnnotations(List<Method> declarations, ToolDefinition definition) {
        boolean inheritsSubjects = !definition.effect().undoes().isEmpty()
                && declarations.stream()
                        .flatMap(method -> Stream.of(method.getParameters()))
                        .noneMatch(parameter -> parameter.isAnnotationPresent(Subject.class));
        return IntStream.range(0, definition.parameters().size()).allMatch(position -> {
            List<Parameter> declared = declarations.stream()
                    .map(method -> method.getParameters()[position])
                    .toList();
            ToolParameter parameter = definition.parameters().get(position);
            boolean subject = !definition.effect().isReadOnly()
                    && nearest(declared, Subject.class).isPresent();
            boolean generatedSubject = parameter.source() == ToolParameter.Source.ARGUMENT
                    && definition.effect().subjects().contains(parameter.name());
            return (inheritsSubjects || subject == generatedSubject)
                    && parameter.operationKey()
                            == nearest(declared, OperationKey.class).isPresent()
                    && parameter.sensitive()
                            == nearest(declared, Sensitive.class).isPresent();
        });
    }

    private static Optional<ToolEffect> effectOf(List<Method> declarations) {
        for (Method method : declarations) {
            Idempotent idempotent = method.getAnnotation(Idempotent.class);
            if (idempotent != null || method.isAnnotationPresent(SideEffect.class)) {
                ToolEffect plain = idempotent == null ? ToolEffect.sideEffect() : effectOf(idempotent);
                return Optional.of(nearest(declarations, SideEffect.class)
                        .map(options -> with(plain, options))
                        .orElse(plain));
            }
            ReadOnly read = method.getAnnotation(ReadOnly.class);
            if (read != null) {
                return Optional.of(ToolEffect.readOnly()
                        .withDependency(read.dependency())
                        .withScopes(read.scopes())
                        .withRejectOn(read.rejectOn()));
            }
        }
        return Optional.empty();
    }

    private static ToolEffect effectOf(Idempotent idempotent) {
        return idempotent.natural()
                ? ToolEffect.naturallyIdempotent()
                : ToolEffect.idempotent(duration(idempotent.keyTtl()));
    }

    private static ToolEffect with(ToolEffect plain, SideEffect options) {
        ToolEffect effect = plain.withDependency(options.dependency())
                .withScopes(options.scopes())
                .withOwner(options.owner())
                .withFormerly(options.formerly())
                .withRejectOn(options.rejectOn())
                .withLabel(options.label());
        effect = options.repeatable() ? effect.withRepeatable() : effect;
        effect = options.confirm() ? effect.withConfirm() : effect;
        effect = options.transactional() ? effect.withTransactional() : effect;
        effect = options.approval() ? effect.withApproval() : effect;
        effect = options.singleChange() ? effect.withSingleChange() : effect;
        return options.fallback() ? effect.withFallback() : effect;
    }

    private static <A extends Annotation> Optional<A> nearest(
            List<? extends AnnotatedElement> declarations, Class<A> type) {
        return declarations.stream()
                .flatMap(declaration -> Stream.ofNullable(declaration.getAnnotation(type)))
                .findFirst();
    }
}
