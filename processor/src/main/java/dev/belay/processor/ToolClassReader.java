package dev.belay.processor;

import static dev.belay.processor.Annotations.BELAY;

import dev.belay.processor.ToolClass.Tool;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Finds the tools, undos and reconcilers of a class, its inherited ones included, and checks what concerns them together. */
final class ToolClassReader {
    private static final Set<String> MARKS = Set.of(
            BELAY + "ReadOnly", BELAY + "SideEffect", BELAY + "Idempotent", BELAY + "Reconciles", Original.UNDOES);

    private final Mirrors mirrors;
    private final Problems problems;
    private final Signatures signatures;

    ToolClassReader(Mirrors mirrors, Problems problems) {
        this.mirrors = mirrors;
        this.problems = problems;
        this.signatures = new Signatures(mirrors, problems);
    }

    static boolean mentionsTools(TypeElement type, Mirrors mirrors) {
        return mirrors.hierarchy(type).stream()
                .filter(owner -> !owner.getQualifiedName().toString().startsWith("java."))
                .anyMatch(owner -> !marked(owner).isEmpty());
    }

    private static List<ExecutableElement> marked(TypeElement type) {
        return ElementFilter.methodsIn(type.getEnclosedElements()).stream()
                .filter(ToolClassReader::isMarked)
                .toList();
    }

    private static boolean isMarked(ExecutableElement method) {
        return Annotations.on(method).all().stream()
                .anyMatch(annotation -> MARKS.contains(annotation.name())
                        || ToolAnnotations.frameworkOf(annotation).isPresent());
    }

    /** Empty if the type needs no wrapper. */
    Optional<ToolClass> read(TypeElement type) {
        boolean hasTools = mentionsTools(type, mirrors);
        // A supertype that is yet to be generated may bring tools.
        mirrors.hierarchy(type).stream()
                .flatMap(Mirrors::supertypes)
                .filter(parent -> hasTools || parent.getKind() == TypeKind.ERROR)
                .forEach(Mirrors::requireResolved);
        if (!hasTools) {
            return Optional.empty();
        }
        if (!mirrors.isVisible(type)) {
            if (marked(type).isEmpty()) {
                // It only inherits, so its supertypes' wrappers serve it.
                return Optional.empty();
            }
            problems.add(
                    type,
                    "%s has tools, but it or a class around it is private, so its wrapper cannot call them. Make it package-private.",
                    type.getSimpleName());
        }
        List<Member> members = Member.of(type, mirrors, ToolClassReader::isMarked);
        members.stream().flatMap(Member::signatureTypes).forEach(Mirrors::requireResolved);
        boolean open = Mirrors.has(type, Modifier.ABSTRACT)
                && !type.getTypeParameters().isEmpty()
                && members.stream()
                        .flatMap(member -> member.type().getParameterTypes().stream())
                        .anyMatch(Mirrors::hasVariable);
        List<Tool> tools = tools(members, open);
        List<String> notes = Mirrors.has(type, Modifier.FINAL)
                ? List.of()
                : marked(type).stream()
                        .filter(method -> !method.getParameters().isEmpty())
                        .map(signatures::note)
                        .toList();
        return Optional.of(new ToolClass(type, open ? List.of() : tools, notes));
    }

    private List<Tool> tools(List<Member> members, boolean open) {
        ToolReader reader = new ToolReader(mirrors, problems, signatures, open);
        Map<String, Tool> tools = new LinkedHashMap<>();
        Map<Member, Annotation> undos = new LinkedHashMap<>();
        for (Member member : members) {
            checkCallable(member);
            Optional<Annotation> annotation = ToolAnnotations.findTool(member.annotations());
            Optional<Annotation> undoes = member.annotations().find(Original.UNDOES);
            if (undoes.isPresent()) {
                undos.put(member, undoes.get());
            } else if (annotation.isPresent()) {
                add(reader.read(member, annotation.get(), Optional.empty()), annotation.get(), tools);
            } else {
                EffectReader.first(member.annotations())
                        .ifPresent(effect -> problems.add(
                                effect,
                                "@%s guards only tools, and %s has no @Tool. Add @Tool, or remove @%1$s.",
                                effect.simpleName(),
                                member.name()));
            }
        }
        List<String> undoNames = undos.keySet().stream().map(ToolReader::nameOf).toList();
        undos.forEach((member, undoes) -> {
            Annotation naming = ToolAnnotations.findTool(member.annotations()).orElse(undoes);
            Original.find(undoes, tools, undoNames, mirrors, problems)
                    .ifPresent(original -> add(reader.read(member, naming, Optional.of(original)), naming, tools));
        });
        ReconcilerReader reconcilers = new ReconcilerReader(mirrors, problems, signatures);
        for (Member member : members) {
            member.annotations()
                    .find(BELAY + "Reconciles")
                    .ifPresent(annotation -> reconcilers.attach(member, annotation, tools));
        }
        return List.copyOf(tools.values());
    }

    private void add(Tool tool, Annotation naming, Map<String, Tool> tools) {
        Tool first = tools.putIfAbsent(tool.name(), tool);
        if (first != null) {
            problems.addOnAttribute(
                    naming,
                    "name",
                    "Two tools are named '%s': this one and %s. Give one another name with @Tool(name = \"...\").",
                    tool.name(),
                    first.declaration());
        }
    }

    private void checkCallable(Member member) {
        ExecutableElement method = member.nearest();
        Optional<ExecutableElement> hidden = member.declarations().stream()
                .filter(each -> isMarked(each) && Mirrors.has(each, Modifier.PRIVATE))
                .findFirst();
        if (hidden.isPresent()) {
            problems.add(
                    hidden.get(),
                    "%s is private, so the wrapper cannot call it. Make it package-private or public.",
                    member.name());
        } else if (!mirrors.isVisible(method)) {
            problems.add(
                    method,
                    "%s is inherited by a class in another package, whose wrapper cannot call it. Make it public.",
                    member.name());
        }
        if (Mirrors.has(method, Modifier.STATIC)) {
            problems.add(
                    method,
                    "%s is static, so its constraints would never be validated. Make it an instance method.",
                    member.name());
        }
        if (!method.getTypeParameters().isEmpty()) {
            problems.add(
                    method, "%s has type parameters, which a model cannot choose. Use concrete types.", member.name());
        }
        for (TypeMirror thrown : member.type().getThrownTypes()) {
            if (!mirrors.is(mirrors.types.erasure(thrown), "java.lang.Exception", "java.lang.Error")) {
                problems.add(
                        method,
                        "%s throws %s. Declare Exception or a subclass of it.",
                        member.name(),
                        Mirrors.show(thrown));
            }
        }
    }
}
