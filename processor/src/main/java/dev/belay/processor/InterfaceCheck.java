package dev.belay.processor;

import dev.belay.processor.ToolClass.Effect;
import dev.belay.processor.ToolClass.Kind;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;

/**
 * Keeps a class from changing the guards of a tool that its interface declares. A JDK proxy or a decorator shows Belay
 * only the interface, so an approval or a limit that the class added would be dropped in silence.
 */
final class InterfaceCheck {
    private static final String HIDDEN = "Behind a proxy or a decorator, only the interface is seen. Declare it there,"
            + " or on a subinterface that this class implements.";

    private final Mirrors mirrors;
    private final Problems problems;

    InterfaceCheck(Mirrors mirrors, Problems problems) {
        this.mirrors = mirrors;
        this.problems = problems;
    }

    void check(Member member, String tool, Effect effect) {
        List<ExecutableElement> inInterfaces = inInterfaces(member);
        Member seen = new Member(inInterfaces, member.type());
        if (inInterfaces.equals(member.declarations())
                || (ToolAnnotations.findTool(seen.annotations()).isEmpty()
                        && !seen.annotations().has(Original.UNDOES))) {
            return;
        }
        Problems ofInterfaces = problems.apart();
        Effect seenEffect = new EffectReader(mirrors, ofInterfaces).read(seen, tool);
        if (!ofInterfaces.isEmpty()) {
            // With no one effect of their own, the interfaces alone are refused at start-up.
            return;
        }
        if (!seenEffect.equals(effect)) {
            problems.add(
                    EffectReader.first(member.annotations()).orElseThrow(),
                    "Tool '%s' has another effect here than in %s. %s",
                    tool,
                    Mirrors.owner(seen.nearest()).getSimpleName(),
                    HIDDEN);
        }
        List<String> marks = effect.kind() == Kind.READ_ONLY
                ? List.of("OperationKey", "Sensitive")
                : List.of("OperationKey", "Sensitive", "Subject", "Undoes");
        refuseAdded(member.declarations(), inInterfaces, marks);
        for (int position = 0; position < member.arity(); position++) {
            refuseAdded(member.parameter(position), seen.parameter(position), marks);
        }
    }

    /** Behind a proxy, an interface's shorter wait would let Belay repeat a request that may still land. */
    void checkReconciler(Member member, Annotation reconciles) {
        Annotations.on(inInterfaces(member))
                .find(reconciles.name())
                .filter(seen -> !seen.text("finalAfter").equals(reconciles.text("finalAfter")))
                .ifPresent(seen -> problems.addOnAttribute(
                        reconciles,
                        "finalAfter",
                        "%s has another finalAfter here than in %s. %s",
                        member.name(),
                        Mirrors.owner(seen.element()).getSimpleName(),
                        HIDDEN));
    }

    private static List<ExecutableElement> inInterfaces(Member member) {
        return member.declarations().stream()
                .filter(method -> Mirrors.owner(method).getKind().isInterface())
                .toList();
    }

    private void refuseAdded(List<? extends Element> all, List<? extends Element> inInterfaces, List<String> marks) {
        Set<String> seen = guards(inInterfaces, marks)
                .map(guard -> guard.mirror().toString())
                .collect(Collectors.toSet());
        guards(all, marks)
                .filter(guard -> !seen.contains(guard.mirror().toString()))
                .forEach(guard -> problems.add(
                        guard, "@%s is not on the interface that declares this tool. %s", guard.simpleName(), HIDDEN));
    }

    private static Stream<Annotation> guards(List<? extends Element> declarations, List<String> marks) {
        Annotations annotations = declarations.stream()
                .flatMap(element ->
                        Mirrors.parts(Mirrors.valueType(element)).map(part -> Annotations.onType(element, part)))
                .reduce(Annotations.on(declarations), Annotations::and);
        return Stream.concat(
                Constraints.constraints(annotations),
                marks.stream().flatMap(mark -> annotations.find(Annotations.BELAY + mark).stream()));
    }
}
