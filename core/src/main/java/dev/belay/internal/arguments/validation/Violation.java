package dev.belay.internal.arguments.validation;

import dev.belay.internal.arguments.shape.Place;
import dev.belay.internal.arguments.shape.ShapeCursor;
import dev.belay.internal.arguments.shape.TextShape;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import jakarta.validation.metadata.ConstraintDescriptor;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A broken constraint, as the caller is told of it.
 *
 * @param scope what holds the values that it compares, for a constraint on a class or across parameters
 */
public record Violation(Place place, String rule, @Nullable Place scope) {
    private static final Pattern LINE_BREAK = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    static final Comparator<Violation> IN_ORDER =
            Comparator.comparing(Violation::place, Place::compare).thenComparing(Violation::rule);

    /**
     * Translates a violation.
     *
     * @param start what was validated
     * @param parameters finds a parameter by its position in the method
     */
    static Violation of(ConstraintViolation<?> violation, ShapeCursor start, IntFunction<ShapeCursor> parameters)
            throws ReflectiveOperationException {
        ShapeCursor at = start;
        boolean spansValues = false;
        for (Path.Node node : violation.getPropertyPath()) {
            if (node.isInIterable()) {
                at = node.getKey() == null
                        ? at.element(Objects.requireNonNullElse(node.getIndex(), -1))
                        : at.entry(node.getKey());
            }
            switch (node.getKind()) {
                case PARAMETER ->
                    at = parameters.apply(node.as(Path.ParameterNode.class).getParameterIndex());
                case PROPERTY -> at = at.property(node.getName());
                default ->
                    spansValues |= node.getKind() == ElementKind.BEAN || node.getKind() == ElementKind.CROSS_PARAMETER;
            }
        }
        ConstraintDescriptor<?> constraint = violation.getConstraintDescriptor();
        String template = violation.getMessageTemplate();
        boolean declared = template.equals(constraint.getMessageTemplate());
        // A custom validator can quote its input. One on a class can quote any of its fields while it names only one.
        boolean mayQuote = !declared || template.contains("validatedValue");
        String rule;
        if (mayQuote && (at.mayHoldSecret() || (start.mayHoldSecret() && !isScalar(violation.getInvalidValue())))) {
            rule = "must satisfy @"
                    + constraint.getAnnotation().annotationType().getSimpleName();
        } else {
            rule = declared ? violation.getMessage() : template;
        }
        // A getter that no caller sends, such as an @AssertTrue isInOrder(), depends on the whole object that has it.
        Place scope = spansValues ? at.place() : at.shape() == null ? at.place().parent() : null;
        return new Violation(at.place(), LINE_BREAK.matcher(rule).replaceAll(" "), scope);
    }

    /** Whether this may be broken only because an unusable value was replaced by null, so that reporting it would mislead. */
    public boolean followsFrom(Place unusable) {
        return place.isWithin(unusable) || (scope != null && unusable.isWithin(scope));
    }

    private static boolean isScalar(@Nullable Object value) {
        return value == null
                || value instanceof CharSequence
                || value instanceof Number
                || value instanceof Enum
                || TextShape.of(value.getClass()).isPresent();
    }
}
