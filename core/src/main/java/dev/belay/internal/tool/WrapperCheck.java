package dev.belay.internal.tool;

import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.internal.ToolMethods;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Holds a wrapper's definitions against the annotations of the class that was registered. A tool, an approval or a
 * reconciler that a stale wrapper or an anonymous subclass knows nothing of would otherwise be dropped in silence.
 */
final class WrapperCheck {
    private WrapperCheck() {}

    static void verify(Class<?> type, List<ToolDefinition> definitions) {
        for (List<Method> declarations : ToolMethods.members(type)) {
            String method = declarations.get(0).getName();
            Optional<Annotation> tool = declarations.stream()
                    .flatMap(each -> ToolMethods.toolOn(each).stream())
                    .findFirst();
            if (tool.isPresent()) {
                ToolDefinition definition = definitions.stream()
                        .filter(each -> declarations.contains(each.method().orElseThrow()))
                        .findFirst()
                        .orElseThrow(() -> ToolMethods.stale(type, "it lacks the tool " + method));
                if (!definition.name().equals(ToolMethods.nameOf(tool.get(), declarations.get(0)))
                        || !effectOf(declarations)
                                .map(declared -> withDerived(declared, definition.effect()))
                                .equals(Optional.of(definition.effect()))
                        || !hasSameMarks(declarations, definition)) {
                    throw ToolMethods.stale(type, "the tool " + method + " has other annotations");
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

    /** Adds what the processor has worked out from other declarations than the method's own. */
    private static ToolEffect withDerived(ToolEffect declared, ToolEffect generated) {
        if (declared.isReadOnly()) {
            return declared;
        }
        ToolEffect effect = declared.withSubjects(generated.subjects().toArray(String[]::new));
        return generated.finalAfter().isZero() ? effect : effect.withFinalAfter(generated.finalAfter());
    }

    private static boolean hasSameMarks(List<Method> declarations, ToolDefinition definition) {
        return IntStream.range(0, definition.parameters().size()).allMatch(position -> {
            List<Parameter> declared = declarations.stream()
                    .map(method -> method.getParameters()[position])
                    .toList();
            ToolParameter parameter = definition.parameters().get(position);
            return parameter.operationKey()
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
        String ttl = idempotent.keyTtl();
        return idempotent.natural()
                ? ToolEffect.naturallyIdempotent()
                : ToolEffect.idempotent(Duration.parse((ttl.endsWith("d") ? "P" : "PT") + ttl));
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
