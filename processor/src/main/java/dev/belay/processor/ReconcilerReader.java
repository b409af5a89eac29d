package dev.belay.processor;

import dev.belay.processor.ToolClass.Kind;
import dev.belay.processor.ToolClass.Parameter;
import dev.belay.processor.ToolClass.Reconciler;
import dev.belay.processor.ToolClass.Tool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeMirror;

/** Checks a {@code @Reconciles} method against its tool. */
final class ReconcilerReader {
    private final Mirrors mirrors;
    private final Problems problems;
    private final Signatures signatures;

    ReconcilerReader(Mirrors mirrors, Problems problems, Signatures signatures) {
        this.mirrors = mirrors;
        this.problems = problems;
        this.signatures = signatures;
    }

    /** Replaces the named tool with one that has this reconciler. */
    void attach(Member member, Annotation reconciles, Map<String, Tool> tools) {
        String name = reconciles.text("value");
        Tool tool = tools.get(name);
        if (ToolAnnotations.findTool(member.annotations()).isPresent()) {
            problems.add(
                    reconciles,
                    "%s is both a tool and a reconciler. Only Belay may call a reconciler, so make it a method of its own.",
                    member.name());
        } else if (member.annotations().has(Original.UNDOES)) {
            problems.add(
                    reconciles,
                    "%s is both an undo and a reconciler. A reconciler changes nothing, so make it a method of its own.",
                    member.name());
        } else if (tool == null) {
            problems.addOnAttribute(
                    reconciles,
                    "value",
                    "There is no tool named '%s' in this class. Name one of its side effects: %s.",
                    name,
                    tools.values().stream()
                            .filter(each -> each.effect().kind() != Kind.READ_ONLY)
                            .map(Tool::name)
                            .toList());
        } else if (tool.effect().kind() == Kind.READ_ONLY) {
            problems.addOnAttribute(
                    reconciles,
                    "value",
                    "Tool '%s' is @ReadOnly, so there is nothing to reconcile. Remove the reconciler, or declare a @SideEffect.",
                    name);
        } else if (tool.effect().transactional()) {
            problems.addOnAttribute(
                    reconciles,
                    "value",
                    "Tool '%s' is transactional, so Belay finds out from the database whether it committed. Remove the reconciler.",
                    name);
        } else if (tool.reconciler().isPresent()) {
            problems.addOnAttribute(
                    reconciles,
                    "value",
                    "Tool '%s' already has the reconciler %s. Keep one of the two.",
                    name,
                    tool.reconciler().get().method());
        } else {
            checkResult(member, tool);
            new InterfaceCheck(mirrors, problems).checkReconciler(member, reconciles);
            List<Integer> positions = IntStream.range(0, member.arity())
                    .mapToObj(position ->
                            positionInTool(member, (ExecutableElement) reconciles.element(), position, tool))
                    .toList();
            tools.put(
                    name,
                    tool.with(new Reconciler(
                            member.name(),
                            positions,
                            reconciles.text("finalAfter").isEmpty()
                                    ? Duration.ZERO
                                    : EffectReader.duration(reconciles, "finalAfter", problems))));
        }
    }

    private void checkResult(Member member, Tool tool) {
        TypeMirror expected = mirrors.boxed(tool.result());
        TypeMirror returned =
                mirrors.argument(member.returnType(), ToolReader.FUTURE, 0).orElse(member.returnType());
        if (mirrors.argument(returned, "dev.belay.Reconciliation", 0)
                .filter(result -> mirrors.types.isAssignable(result, expected))
                .isEmpty()) {
            problems.add(
                    member.nearest(),
                    "The reconciler of '%s' must return Reconciliation<%s>, or a CompletableFuture of that, not %s.",
                    tool.name(),
                    Mirrors.show(expected),
                    Mirrors.show(member.returnType()));
        }
    }

    private int positionInTool(Member member, ExecutableElement declaration, int position, Tool tool) {
        TypeMirror type = member.parameterType(position);
        if (ToolReader.isAttempt(type)) {
            return Reconciler.ATTEMPT;
        }
        VariableElement element = member.parameter(position).get(0);
        String name = signatures
                .parameter(member, declaration, position)
                .map(Signatures.Declared::name)
                .orElse(element.getSimpleName().toString());
        List<Parameter> parameters = tool.parameters();
        Optional<Parameter> match = tool.parameter(name);
        if (match.isEmpty()) {
            problems.add(
                    element,
                    "Tool '%s' has no parameter '%s'. A reconciler may take an Attempt and any of %s.",
                    tool.name(),
                    name,
                    parameters.stream()
                            .filter(parameter -> !ToolReader.isAttempt(parameter.type()))
                            .map(Parameter::javaName)
                            .toList());
        } else if (!mirrors.types.isAssignable(match.get().type(), type)
                || (type.getKind().isPrimitive()
                        && !match.get().type().getKind().isPrimitive()
                        && !match.get().required())) {
            problems.add(
                    element,
                    "'%s' is %s in tool '%s', not %s. Give it the same type here.",
                    name,
                    Mirrors.show(match.get().type()),
                    tool.name(),
                    Mirrors.show(type));
        }
        return match.map(parameters::indexOf).orElse(Reconciler.ATTEMPT);
    }
}
