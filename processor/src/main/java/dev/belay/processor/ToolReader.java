package dev.belay.processor;

import static dev.belay.processor.Annotations.BELAY;

import dev.belay.processor.ToolClass.Effect;
import dev.belay.processor.ToolClass.Kind;
import dev.belay.processor.ToolClass.Parameter;
import dev.belay.processor.ToolClass.Source;
import dev.belay.processor.ToolClass.Tool;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Reads and checks one tool: its name, parameters and result. */
final class ToolReader {
    static final String FUTURE = "java.util.concurrent.CompletionStage";
    static final String TOOL_CONTEXT = "org.springframework.ai.chat.model.ToolContext";
    private static final String PENDING = "dev.belay.Pending";
    private static final Set<String> RESERVED = Set.of("check_operation", "repeat_operation", "withdraw_operation");

    // What OpenAI, Anthropic and Gemini all accept.
    private static final Pattern TOOL_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_-]{0,63}");
    private static final Pattern PARAMETER_NAME = Pattern.compile("[A-Za-z0-9_.-]{1,64}");

    /** Results whose work may not have happened when the method returns. */
    private static final String[] UNFINISHED = {
        "java.util.concurrent.Future",
        "java.util.concurrent.Callable",
        "java.util.concurrent.Flow.Publisher",
        "dev.langchain4j.service.TokenStream",
        "org.reactivestreams.Publisher",
        "io.smallrye.mutiny.Uni",
        "io.reactivex.rxjava3.core.SingleSource",
        "io.reactivex.rxjava3.core.MaybeSource",
        "io.reactivex.rxjava3.core.CompletableSource",
        "io.reactivex.rxjava3.core.ObservableSource"
    };

    private final Mirrors mirrors;
    private final Problems problems;
    private final Signatures signatures;
    private final Constraints constraints;
    private final boolean open;

    /** With {@code open}, a parameter whose type has variables is left for subclasses to check. */
    ToolReader(Mirrors mirrors, Problems problems, Signatures signatures, boolean open) {
        this.mirrors = mirrors;
        this.problems = problems;
        this.signatures = signatures;
        this.constraints = new Constraints(mirrors, problems);
        this.open = open;
    }

    static boolean isAttempt(TypeMirror type) {
        return Mirrors.name(type).equals("dev.belay.Attempt");
    }

    static String nameOf(Member member) {
        return ToolAnnotations.findTool(member.annotations())
                .flatMap(tool -> ToolAnnotations.frameworkOf(tool).orElseThrow().toolName(tool))
                .orElse(member.name());
    }

    /**
     * Reads a method as a tool.
     *
     * @param tool its {@code @Tool}, or else its {@code @Undoes}
     * @param original the tool that it undoes
     */
    Tool read(Member member, Annotation tool, Optional<Original> original) {
        Optional<ToolAnnotations> own = ToolAnnotations.frameworkOf(tool);
        ToolAnnotations framework = own.orElseGet(() -> original.orElseThrow().framework());
        String name = nameOf(member);
        checkName(name, tool);
        checkConverter(name, tool);
        ExecutableElement declaration = (ExecutableElement) tool.element();
        Effect effect = new EffectReader(mirrors, problems).read(member, name);
        new InterfaceCheck(mirrors, problems).check(member, name, effect);
        SchemaReader schema = new SchemaReader(mirrors, problems);
        List<Parameter> parameters = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (int position = 0; position < member.arity(); position++) {
            Parameter parameter = parameter(member, declaration, position, effect, schema, framework, original);
            if (parameter.source() == Source.ARGUMENT && !names.add(parameter.name())) {
                problems.add(
                        member.parameter(position).get(0),
                        "Two parameters are named '%s'. Change the name in @P.",
                        parameter.name());
            }
            parameters.add(parameter);
        }
        constraints.checkResult(member);
        checkRepeatable(member, name, effect, parameters);
        // Paths are followed only through types that are known in full and can be bound.
        boolean hasPaths = effect.kind() != Kind.READ_ONLY && !open && schema.isBindable();
        List<String> subjects = hasPaths ? subjects(schema.arguments()) : List.of();
        Tool read = new Tool(
                name,
                own.map(found -> found.toolDescription(tool)).orElse(""),
                declaration,
                effect,
                parameters,
                schema.finish(),
                original.map(found -> found.subjectsOfUndo(parameters, subjects))
                        .orElse(subjects),
                hasPaths ? label(member, schema.arguments()) : "",
                result(member, name, effect),
                member.returnType().getKind() == TypeKind.VOID,
                original.map(Original::name),
                Optional.empty());
        original.ifPresent(found -> found.check(read, open));
        return read;
    }

    private List<String> subjects(Map<Element, Property> arguments) {
        SubjectReader subjects = new SubjectReader(new ArgumentTypes(mirrors), problems);
        arguments.forEach(subjects::add);
        return subjects.paths();
    }

    private String label(Member member, Map<Element, Property> arguments) {
        return member.annotations()
                .find(EffectReader.SIDE_EFFECT)
                .map(options -> new LabelReader(new ArgumentTypes(mirrors), problems, options)
                        .read(List.copyOf(arguments.values())))
                .orElse("");
    }

    private void checkRepeatable(Member member, String tool, Effect effect, List<Parameter> parameters) {
        if (effect.repeatable() && parameters.stream().anyMatch(Parameter::operationKey)) {
            problems.addOnAttribute(
                    member.annotations().find(EffectReader.SIDE_EFFECT).orElseThrow(),
                    "repeatable",
                    "@OperationKey runs tool '%s' once for each key, but repeatable makes equal calls separate actions. Remove one of them.",
                    tool);
        }
    }

    private void checkName(String name, Annotation tool) {
        if (RESERVED.contains(name)) {
            problems.addOnAttribute(
                    tool,
                    "name",
                    "'%s' is the name of one of Belay's own tools. Choose another with @Tool(name = \"...\").",
                    name);
        } else if (!TOOL_NAME.matcher(name).matches()) {
            problems.addOnAttribute(
                    tool,
                    "name",
                    "Providers reject the tool name '%s'. With @Tool(name = \"...\"), give it up to 64 ASCII letters, digits, '_' and '-', starting with a letter or '_'.",
                    name);
        }
    }

    private void checkConverter(String name, Annotation tool) {
        if (tool.types("resultConverter").stream()
                .anyMatch(type -> !Mirrors.name(type).endsWith(".DefaultToolCallResultConverter"))) {
            problems.addOnAttribute(
                    tool,
                    "resultConverter",
                    "Belay checks, stores and writes the result of '%s' itself, so the converter would never run. Return the converted value instead.",
                    name);
        }
    }

    private TypeMirror result(Member member, String tool, Effect effect) {
        TypeMirror awaited = mirrors.argument(member.returnType(), FUTURE, 0).orElse(member.returnType());
        TypeMirror result = mirrors.argument(awaited, PENDING, 0).orElse(awaited);
        if (effect.kind() == Kind.READ_ONLY && mirrors.is(awaited, PENDING)) {
            problems.add(
                    member.nearest(),
                    "Tool '%s' is @ReadOnly, so it has no operation to finish later. Return the value, or declare a @SideEffect.",
                    tool);
        } else if (effect.transactional() && mirrors.is(member.returnType(), FUTURE, PENDING)) {
            problems.add(
                    member.nearest(),
                    "Tool '%s' is transactional and commits when it returns, but %s finishes later. Return the value, or remove transactional.",
                    tool,
                    Mirrors.show(member.returnType()));
        } else if (mirrors.is(result, UNFINISHED) || mirrors.is(result, FUTURE, PENDING)) {
            problems.add(
                    member.nearest(),
                    "Tool '%s' returns %s, so it would be reported as done before its work is. Return the value, or a CompletableFuture of it.",
                    tool,
                    Mirrors.show(member.returnType()));
        }
        checkVisible(member.nearest(), result);
        return Mirrors.hasVariable(result) ? mirrors.types.erasure(result) : result;
    }

    private Parameter parameter(
            Member member,
            ExecutableElement declaration,
            int position,
            Effect effect,
            SchemaReader schema,
            ToolAnnotations framework,
            Optional<Original> original) {
        VariableElement element = member.parameter(position).stream()
                .filter(problems::hasSource)
                .findFirst()
                .orElse(member.parameter(position).get(0));
        TypeMirror type = member.parameterType(position);
        Annotations annotations = Annotations.onValue(member.parameter(position));
        Optional<Signatures.Declared> declared = signatures.parameter(member, declaration, position);
        String javaName = declared.map(Signatures.Declared::name)
                .orElse(element.getSimpleName().toString());
        Optional<String> given = framework.parameterName(annotations);
        String name = given.orElse(javaName);
        Source source = source(element, type, annotations, effect);
        boolean required = !(annotations.nullable()
                || declared.filter(Signatures.Declared::nullable).isPresent()
                || SchemaReader.isOptional(type)
                || framework.withDefault(annotations).isPresent()
                || framework.isOptional(annotations));
        Parameter written = new Parameter(
                name,
                javaName,
                type,
                source,
                required,
                annotations.has(BELAY + "OperationKey"),
                annotations.has(BELAY + "Sensitive"),
                annotations);
        Parameter parameter =
                original.map(found -> found.match(element, written, framework)).orElse(written);
        checkVisible(element, type);
        annotations.find(BELAY + "OperationKey").ifPresent(key -> checkKey(key, parameter, effect.kind()));
        if (parameter.source() == Source.CONNECTION || parameter.source() == Source.UNDONE_RESULT) {
            Constraints.constraints(annotations)
                    .forEach(constraint -> problems.add(
                            constraint,
                            "'%s' is injected after the arguments have been validated. Remove @%s.",
                            name,
                            constraint.simpleName()));
        }
        if (parameter.source() == Source.ARGUMENT) {
            if (declared.isEmpty() && given.isEmpty()) {
                problems.add(
                        element,
                        "The class file has no name for this parameter. Override %s, or compile its class with Belay's processor, -parameters or -g.",
                        member.name());
            }
            Optional<Annotation> withDefault =
                    framework.withDefault(annotations).or(() -> original.flatMap(found -> found.defaultOf(parameter)));
            addArgument(element, parameter, withDefault, schema, framework);
        } else {
            annotations
                    .find(SubjectReader.SUBJECT)
                    .ifPresent(subject -> problems.add(
                            subject,
                            "@Subject must mark a value that the model sends, and '%s' is injected. Move it to the parameter that names what the tool acts on.",
                            name));
        }
        return parameter;
    }

    private void addArgument(
            VariableElement element,
            Parameter argument,
            Optional<Annotation> withDefault,
            SchemaReader schema,
            ToolAnnotations framework) {
        Annotations annotations = argument.annotations();
        String name = argument.name();
        TypeMirror type = argument.type();
        if (mirrors.is(type, "kotlin.coroutines.Continuation")) {
            problems.add(
                    element,
                    "Kotlin's suspend functions are not supported. Remove suspend, and block or return a CompletableFuture.");
            return;
        }
        if (!PARAMETER_NAME.matcher(name).matches()) {
            problems.add(
                    element,
                    "Providers reject the parameter name '%s'. %s it up to 64 ASCII letters, digits, '_', '.' and '-'.",
                    name,
                    framework.hasNamesAndDefaults() ? "With @P(name = \"...\"), give" : "Give");
        }
        if (!argument.required() && withDefault.isEmpty() && type.getKind().isPrimitive()) {
            problems.add(
                    element,
                    "'%s' is optional, but a primitive cannot be absent. Use %s%s.",
                    name,
                    Mirrors.show(mirrors.boxed(type)),
                    framework.hasNamesAndDefaults() ? ", or give it a @P(defaultValue = \"...\")" : "");
        }
        if (!argument.required() && withDefault.isEmpty() && !SchemaReader.isOptional(type)) {
            constraints.checkOptional(annotations, name);
        }
        if (mirrors.is(
                type,
                "dev.langchain4j.invocation.InvocationContext",
                "dev.langchain4j.invocation.LangChain4jManaged")) {
            problems.add(
                    element,
                    "Belay does not inject %s. Take an Attempt and use Attempt.caller(), a @ToolMemoryId, or on a read InvocationParameters.",
                    Mirrors.show(type));
        } else if (!(open && Mirrors.hasVariable(type))) {
            Optional<String> description =
                    framework.parameterDescription(annotations).or(annotations::description);
            Map<String, Object> node = schema.parameter(
                    element,
                    new Property(name, argument.javaName(), type, annotations, argument.required(), description));
            withDefault.ifPresent(p -> Defaults.apply(p, type, node, problems));
        }
    }

    private Source source(VariableElement element, TypeMirror type, Annotations annotations, Effect effect) {
        if (isAttempt(type)) {
            return Source.ATTEMPT;
        }
        if (Mirrors.name(type).equals("java.sql.Connection")) {
            if (!effect.transactional()) {
                problems.add(
                        element,
                        "Only a transactional tool is given a Connection. Declare @SideEffect(transactional = true), or get one from your DataSource.");
            }
            return Source.CONNECTION;
        }
        if (annotations.has("dev.langchain4j.agent.tool.ToolMemoryId")) {
            return Source.MEMORY_ID;
        }
        if (mirrors.is(type, "dev.langchain4j.invocation.InvocationParameters", TOOL_CONTEXT)) {
            if (effect.kind() != Kind.READ_ONLY) {
                problems.add(
                        element,
                        "A side effect cannot take %s: it may run later, from the ledger, when the request is gone. Take an Attempt and use Attempt.caller().",
                        Mirrors.show(type));
            }
            return Source.INVOCATION_PARAMETERS;
        }
        return Source.ARGUMENT;
    }

    private void checkKey(Annotation key, Parameter parameter, Kind kind) {
        if (kind == Kind.READ_ONLY) {
            problems.add(
                    key,
                    "@OperationKey has no meaning on a read, which runs whenever it is called. Remove it, or declare a @SideEffect.");
        } else if (kind == Kind.NATURAL) {
            problems.add(
                    key,
                    "@OperationKey runs a tool once for each key, but natural = true runs it whenever it is called. Remove one of them.");
        } else if (parameter.source() != Source.ARGUMENT) {
            problems.add(
                    key,
                    "@OperationKey must mark a value that the model sends, and '%s' is injected. Move it to the parameter that names the action.",
                    parameter.name());
        } else if (!parameter.required()) {
            problems.add(
                    key,
                    "An operation key cannot be optional: all calls without '%s' would be one operation. Make it required, or remove @OperationKey.",
                    parameter.name());
        }
    }

    private void checkVisible(Element element, TypeMirror type) {
        mirrors.hiddenPart(type)
                .ifPresent(hidden -> problems.add(
                        element,
                        "The wrapper cannot name %s, which is private or hidden in another package. Make it visible to the tool class's package.",
                        Mirrors.show(hidden)));
    }
}
