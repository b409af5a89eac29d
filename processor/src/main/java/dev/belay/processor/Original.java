package dev.belay.processor;

import static dev.belay.processor.Annotations.BELAY;
import static dev.belay.processor.Annotations.JACKSON;

import dev.belay.processor.ToolClass.Kind;
import dev.belay.processor.ToolClass.Parameter;
import dev.belay.processor.ToolClass.Source;
import dev.belay.processor.ToolClass.Tool;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.type.TypeMirror;

/** The tool that an {@code @Undoes} method reverses, against which that method is read and checked. */
final class Original {
    static final String UNDOES = BELAY + "Undoes";

    private final Tool tool;
    private final Annotation undoes;
    private final Mirrors mirrors;
    private final Problems problems;

    private Original(Tool tool, Annotation undoes, Mirrors mirrors, Problems problems) {
        this.tool = tool;
        this.undoes = undoes;
        this.mirrors = mirrors;
        this.problems = problems;
    }

    /** Empty, with an error, unless the annotation names a tool that can still be given an undo. */
    static Optional<Original> find(
            Annotation undoes, Map<String, Tool> tools, List<String> undoNames, Mirrors mirrors, Problems problems) {
        String name = undoes.text("value");
        Tool tool = tools.get(name);
        Optional<Tool> rival = tools.values().stream()
                .filter(each -> each.undoes().equals(Optional.of(name)))
                .findFirst();
        if (tool == null ? undoNames.contains(name) : tool.undoes().isPresent()) {
            problems.addOnAttribute(
                    undoes,
                    "value",
                    "'%s' is an undo, which cannot be undone. To restore what it reversed, call that tool again.",
                    name);
        } else if (tool == null) {
            problems.addOnAttribute(
                    undoes,
                    "value",
                    "There is no tool named '%s' in this class. Name one of its side effects: %s.",
                    name,
                    tools.values().stream()
                            .filter(each -> each.effect().kind() != Kind.READ_ONLY
                                    && each.undoes().isEmpty())
                            .map(Tool::name)
                            .toList());
        } else if (tool.effect().kind() == Kind.READ_ONLY) {
            problems.addOnAttribute(
                    undoes,
                    "value",
                    "Tool '%s' is @ReadOnly, so there is nothing to undo. Remove @Undoes, or declare a @SideEffect.",
                    name);
        } else if (rival.isPresent()) {
            problems.addOnAttribute(
                    undoes,
                    "value",
                    "Tool '%s' already has the undo %s. Keep one of the two.",
                    name,
                    rival.get().name());
        } else {
            return Optional.of(new Original(tool, undoes, mirrors, problems));
        }
        return Optional.empty();
    }

    String name() {
        return tool.name();
    }

    ToolAnnotations framework() {
        return ToolAnnotations.findTool(Annotations.on(tool.declaration()))
                .flatMap(ToolAnnotations::frameworkOf)
                .orElseThrow();
    }

    /** Decides whether a parameter of the undo is one of the original's arguments, its result, or a further argument. */
    Parameter match(Element element, Parameter own, ToolAnnotations framework) {
        if (own.source() == Source.MEMORY_ID) {
            problems.add(
                    element,
                    "An undo may be started outside any chat, so it has no memory id. Take an Attempt and use Attempt.caller().");
        }
        if (own.source() != Source.ARGUMENT) {
            return own;
        }
        Optional<Parameter> argument = argument(own.javaName()).or(() -> argument(own.name()));
        if (argument.isPresent()) {
            checkArgument(element, own, argument.get());
            // The undo is started with the original's arguments, so what was absent there is absent here.
            return with(
                    own,
                    argument.get().name(),
                    Source.ARGUMENT,
                    own.required() && argument.get().required());
        }
        if (isSame(own.type(), tool.result()) && !own.annotations().has(framework.parameter())) {
            return with(own, own.name(), Source.UNDONE_RESULT, own.required());
        }
        if (own.required()) {
            problems.add(
                    element,
                    "Tool '%s' has no argument '%s'. Its undo may take an Attempt, %sand any of %s. A further argument must be optional.",
                    name(),
                    own.javaName(),
                    tool.returnsVoid() ? "" : "its result as a " + Mirrors.show(tool.result()) + ", ",
                    arguments(tool.parameters()).map(Parameter::javaName).toList());
        }
        return own;
    }

    private void checkArgument(Element element, Parameter own, Parameter argument) {
        if (!isSame(own.type(), argument.type())) {
            problems.add(
                    element,
                    "'%s' is %s in tool '%s', not %s. Give it the same type here.",
                    own.javaName(),
                    Mirrors.show(argument.type()),
                    name(),
                    Mirrors.show(own.type()));
        } else if (isSensitive(argument)) {
            problems.add(
                    element,
                    "'%s' is or holds a @Sensitive value, which is erased once '%s' has settled. Take its result, or another argument.",
                    own.javaName(),
                    name());
        } else if (!format(own).equals(format(argument))) {
            problems.add(
                    element,
                    "'%s' has another @JsonFormat in tool '%s'. Give it the same here.",
                    own.javaName(),
                    name());
        }
    }

    private boolean isSensitive(Parameter argument) {
        try {
            return argument.sensitive() || new ArgumentTypes(mirrors).holds(argument.type(), BELAY + "Sensitive");
        } catch (Unbindable reportedOnTheOriginal) {
            return false;
        }
    }

    private static Optional<String> format(Parameter parameter) {
        return parameter
                .annotations()
                .find(JACKSON + "JsonFormat")
                .map(format -> format.mirror().toString());
    }

    /** The original's annotation that gives this argument of the undo a default. */
    Optional<Annotation> defaultOf(Parameter argument) {
        return arguments(tool.parameters())
                .filter(each -> each.name().equals(argument.name()))
                .findFirst()
                .flatMap(each -> framework().withDefault(each.annotations()));
    }

    /** An undo that marks no parameter as a subject acts on those of the original's subjects that it takes. */
    List<String> subjectsOfUndo(List<Parameter> parameters, List<String> own) {
        if (parameters.stream().anyMatch(parameter -> parameter.annotations().has(SubjectReader.SUBJECT))) {
            return own;
        }
        return Stream.concat(tool.subjects().stream().filter(path -> takes(parameters, path)), own.stream())
                .distinct()
                .toList();
    }

    /** Checks what concerns the undo as a whole. With {@code open}, subjects are not known yet. */
    void check(Tool undo, boolean open) {
        if (undo.effect().kind() == Kind.READ_ONLY) {
            problems.add(
                    undoes, "%s undoes '%s', so it changes something. Declare a @SideEffect.", undo.name(), name());
        }
        List<Parameter> results = undo.parameters().stream()
                .filter(parameter -> parameter.source() == Source.UNDONE_RESULT)
                .toList();
        if (results.size() > 1) {
            problems.add(
                    undo.declaration(),
                    "Each of %s would be given the result of '%s'. Keep one, and name the others as its arguments: %s.",
                    results.stream().map(Parameter::javaName).toList(),
                    name(),
                    arguments(tool.parameters()).map(Parameter::javaName).toList());
        }
        if (!undo.hidden()) {
            results.forEach(result -> checkUnambiguous(undo, result));
            if (!open) {
                checkLinkable(undo);
            }
        }
    }

    /** A nullable {@code String reason} beside a result that is a {@code String} could be meant either way. */
    private void checkUnambiguous(Tool undo, Parameter result) {
        if (!result.required() && Mirrors.name(result.type()).startsWith("java.")) {
            problems.add(
                    undo.declaration(),
                    "'%s' could be the result of '%s' or a further argument. Make it required if it is the result, or mark it %s(required = false).",
                    result.javaName(),
                    name(),
                    framework().parameterAnnotation());
        }
    }

    private void checkLinkable(Tool undo) {
        List<String> keys = tool.parameters().stream()
                .filter(Parameter::operationKey)
                .map(Parameter::name)
                .toList();
        List<List<String>> links = Stream.of(keys, tool.subjects())
                .filter(paths -> !paths.isEmpty())
                .distinct()
                .toList();
        if (links.isEmpty()) {
            problems.add(
                    undoes,
                    "Tool '%s' has no @OperationKey or @Subject, so a model's call of %s could not say which operation it undoes. Add one, or remove the undo's @Tool.",
                    name(),
                    undo.name());
        } else if (links.stream().noneMatch(paths -> paths.stream().allMatch(path -> takes(undo.parameters(), path)))) {
            problems.add(
                    undoes,
                    "A model's call of %s could not say which '%s' it undoes. Take %s, or remove the undo's @Tool.",
                    undo.name(),
                    name(),
                    String.join(" or ", links.stream().map(Object::toString).toList()));
        }
    }

    private Optional<Parameter> argument(String name) {
        return tool.parameter(name).filter(parameter -> parameter.source() == Source.ARGUMENT);
    }

    private boolean isSame(TypeMirror one, TypeMirror other) {
        return mirrors.types.isSameType(mirrors.boxed(one), mirrors.boxed(other));
    }

    private static boolean takes(List<Parameter> parameters, String path) {
        return arguments(parameters).anyMatch(each -> (path + ".").startsWith(each.name() + "."));
    }

    private static Stream<Parameter> arguments(List<Parameter> parameters) {
        return parameters.stream().filter(parameter -> parameter.source() == Source.ARGUMENT);
    }

    private static Parameter with(Parameter own, String name, Source source, boolean required) {
        return new Parameter(
                name,
                own.javaName(),
                own.type(),
                source,
                required,
                own.operationKey(),
                own.sensitive(),
                own.annotations());
    }
}
