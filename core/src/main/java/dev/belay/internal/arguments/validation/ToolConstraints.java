package dev.belay.internal.arguments.validation;

import dev.belay.internal.arguments.shape.ListShape;
import dev.belay.internal.arguments.shape.ObjectShape;
import dev.belay.internal.arguments.shape.Place;
import dev.belay.internal.arguments.shape.Property;
import dev.belay.internal.arguments.shape.Shape;
import dev.belay.internal.arguments.shape.ShapeCursor;
import dev.belay.internal.arguments.shape.UnionShape;
import dev.belay.internal.arguments.shape.WrapperShape;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolParameter;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.Validator;
import jakarta.validation.executable.ExecutableValidator;
import jakarta.validation.metadata.BeanDescriptor;
import jakarta.validation.metadata.CascadableDescriptor;
import jakarta.validation.metadata.ContainerDescriptor;
import jakarta.validation.metadata.MethodDescriptor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One tool's Jakarta constraints. The schema shows the model those of nested records with or without {@code @Valid}, so
 * this also hands the validator each object that no cascade reaches. Thread-safe.
 */
public final class ToolConstraints {
    private static final ShapeCursor RESULT = new ShapeCursor(new Place(null, "result", -1, 0, true), null);

    private final Validator validator;
    private final ExecutableValidator executables;
    private final Object target;
    private final Method method;
    private final ShapeCursor root;
    private final List<ShapeCursor> parameters = new ArrayList<>();
    private final boolean onParameters;
    private final boolean onResult;
    private final Set<Shape> constrained = new HashSet<>();
    private final Set<Shape> worthVisiting = new HashSet<>();
    private final Set<Property> cascaded = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Null if the tool has nothing to validate. Then no validator is started for it. */
    public static @Nullable ToolConstraints of(
            Validators validators, ToolDefinition tool, List<Method> declarations, ObjectShape shape) {
        if (tool.method().isEmpty()) {
            return null;
        }
        List<Class<?>> beans = shape.reachable().stream()
                .flatMap(part -> part.beanClass().stream())
                .toList();
        declarations.forEach(UncheckedConstraints::refuseUnchecked);
        beans.forEach(UncheckedConstraints::refuseUnchecked);
        List<Class<?>> owners = List.of(
                tool.target().orElseThrow().getClass(), tool.method().get().getDeclaringClass());
        return validators.mayConstrain(owners) || validators.mayConstrain(beans)
                ? new ToolConstraints(validators.get(), tool, shape)
                : null;
    }

    private ToolConstraints(Validator validator, ToolDefinition tool, ObjectShape shape) {
        this.validator = validator;
        this.executables = validator.forExecutables();
        this.target = tool.target().orElseThrow();
        this.method = tool.method().orElseThrow();
        this.root = new ShapeCursor(Place.ARGUMENTS, shape);
        MethodDescriptor declared = validator
                .getConstraintsForClass(target.getClass())
                .getConstraintsForMethod(method.getName(), method.getParameterTypes());
        if (declared == null && declaresConstraints(method)) {
            throw new IllegalArgumentException("its constraints cannot be checked, because the method is "
                    + (Modifier.isStatic(method.getModifiers())
                            ? "static; make it an instance method"
                            : "not one of " + target.getClass().getName() + "; declare them on the interface"));
        }
        // The descriptor's own answers leave out constraints on type arguments.
        onParameters = declared != null
                && (declared.hasConstrainedParameters()
                        || declared.getParameterDescriptors().stream().anyMatch(ToolConstraints::constrainsElements));
        onResult = declared != null
                && (declared.hasConstrainedReturnValue() || constrainsElements(declared.getReturnValueDescriptor()));
        for (ToolParameter parameter : tool.parameters()) {
            boolean sent = parameter.source() == ToolParameter.Source.ARGUMENT;
            if (sent && declared != null) {
                noteCascade(
                        shape.property(parameter.name()),
                        declared.getParameterDescriptors().get(parameters.size()));
            }
            parameters.add(sent ? root.member(parameter.name()) : new ShapeCursor(Place.ARGUMENTS, null));
        }
        planVisits(shape);
    }

    private static boolean constrainsElements(ContainerDescriptor container) {
        return !container.getConstrainedContainerElementTypes().isEmpty();
    }

    private static boolean declaresConstraints(Method method) {
        return Stream.concat(
                        Stream.of(method.getParameterAnnotations()).flatMap(Stream::of),
                        Stream.of(method.getAnnotations()))
                .anyMatch(UncheckedConstraints::isConstraint);
    }

    /** Finds the constrained objects that no {@code @Valid} leads to, and the shapes on the way to them. */
    private void planVisits(ObjectShape parametersShape) {
        Set<Shape> all = parametersShape.reachable();
        for (Shape shape : all) {
            BeanDescriptor bean =
                    shape.beanClass().map(validator::getConstraintsForClass).orElse(null);
            if (bean != null && bean.isBeanConstrained()) {
                constrained.add(shape);
                for (Property property : propertiesOf(shape)) {
                    noteCascade(property, bean.getConstraintsForProperty(property.javaName()));
                }
            }
        }
        Set<Shape> lackingCascade = new HashSet<>();
        for (Shape shape : all) {
            for (Property property : propertiesOf(shape)) {
                if (!cascaded.contains(property)
                        && property.shape().reachable().stream().anyMatch(constrained::contains)) {
                    if (property.getter() == null) {
                        throw new IllegalArgumentException("the constraints inside " + property.javaName()
                                + " cannot be checked, because nothing reads it; give it a getter");
                    }
                    lackingCascade.add(shape);
                }
            }
        }
        all.stream()
                .filter(shape -> shape.reachable().stream().anyMatch(lackingCascade::contains))
                .forEach(worthVisiting::add);
    }

    private static Collection<Property> propertiesOf(Shape shape) {
        if (shape instanceof WrapperShape wrapper && !wrapper.isOptional()) {
            return List.of(wrapper.content());
        }
        return shape instanceof ObjectShape object ? object.properties() : List.of();
    }

    /** Relies on {@code @Valid} only if it leads to an object, or to a list of them. Anything deeper is visited here too. */
    private <D extends CascadableDescriptor & ContainerDescriptor> void noteCascade(
            Property property, @Nullable D descriptor) {
        if (descriptor == null || !descriptor.getGroupConversions().isEmpty()) {
            return;
        }
        Shape shape = property.shape();
        boolean cascades = isObject(shape)
                ? descriptor.isCascaded()
                : shape instanceof ListShape
                        && isObject(shape.parts().get(0))
                        && (descriptor.isCascaded()
                                || descriptor.getConstrainedContainerElementTypes().stream()
                                        .anyMatch(CascadableDescriptor::isCascaded));
        if (cascades) {
            cascaded.add(property);
        }
    }

    private static boolean isObject(Shape shape) {
        return shape instanceof UnionShape || shape.beanClass().isPresent();
    }

    /** The constraints that the arguments break. */
    public List<Violation> brokenBy(@Nullable Object[] values) throws ReflectiveOperationException {
        List<Violation> found = new ArrayList<>(0);
        if (onParameters) {
            translate(executables.validateParameters(target, method, values), root, found);
        }
        visit(Objects.requireNonNull(root.shape()), values, Place.ARGUMENTS, true, found);
        found.sort(Violation.IN_ORDER);
        return found;
    }

    private void visit(Shape shape, Object value, Place at, boolean validated, List<Violation> found)
            throws ReflectiveOperationException {
        if (!validated && constrained.contains(shape)) {
            translate(validator.validate(value), new ShapeCursor(at, shape), found);
        }
        boolean mayLeadToOne = !validated && shape.beanClass().isEmpty();
        if (worthVisiting.contains(shape) || mayLeadToOne) {
            shape.visitParts(
                    value,
                    at,
                    (holder, part, partValue, place) -> visit(
                            part, partValue, place, holder == null ? validated : cascaded.contains(holder), found));
        }
    }

    /** Whether a result has any constraint to break. */
    public boolean coversResult() {
        return onResult;
    }

    /** The constraints that a result breaks. */
    public List<Violation> brokenByResult(@Nullable Object result) throws ReflectiveOperationException {
        boolean awaited = CompletionStage.class.isAssignableFrom(method.getReturnType());
        Object returned = awaited ? CompletableFuture.completedFuture(result) : result;
        List<Violation> found = new ArrayList<>(0);
        translate(executables.validateReturnValue(target, method, returned), RESULT, found);
        found.sort(Violation.IN_ORDER);
        return found;
    }

    private void translate(Set<ConstraintViolation<Object>> violations, ShapeCursor start, List<Violation> found)
            throws ReflectiveOperationException {
        for (ConstraintViolation<Object> violation : violations) {
            found.add(Violation.of(violation, start, parameters::get));
        }
    }
}
