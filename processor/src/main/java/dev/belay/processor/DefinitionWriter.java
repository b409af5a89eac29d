package dev.belay.processor;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import dev.belay.processor.ToolClass.Effect;
import dev.belay.processor.ToolClass.Parameter;
import dev.belay.processor.ToolClass.Reconciler;
import dev.belay.processor.ToolClass.Schema;
import dev.belay.processor.ToolClass.Source;
import dev.belay.processor.ToolClass.Tool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;

/** Writes the method that builds one tool's {@code ToolDefinition}: its schema, its effect and the direct calls. */
final class DefinitionWriter {
    static final ClassName DEFINITION = spi("ToolDefinition");
    private static final ClassName PARAMETER = spi("ToolParameter");
    private static final ClassName EFFECT = spi("ToolEffect");
    private static final ClassName DECLARATIONS = spi("Declarations");

    /** A class file's constants hold 65,535 bytes, and a character takes up to three. */
    private static final int MAX_CONSTANT = 20_000;

    private final Tool tool;
    private final String identifier;
    private final TypeElement toolClass;
    private final TypeName target;
    private final Mirrors mirrors;

    DefinitionWriter(Tool tool, String identifier, TypeElement toolClass, TypeName target, Mirrors mirrors) {
        this.tool = tool;
        this.identifier = identifier;
        this.toolClass = toolClass;
        this.target = target;
        this.mirrors = mirrors;
    }

    static ClassName spi(String name) {
        return ClassName.get("dev.belay.spi", name);
    }

    MethodSpec method() {
        CodeBlock.Builder code = CodeBlock.builder()
                .add("$T schema = ", String.class)
                .indent()
                .indent()
                .add(schema())
                .add(";\n")
                .unindent()
                .unindent();
        code.addStatement("$T effect = $L", EFFECT, effect());
        code.add("return $T.builder($S, effect)\n", DEFINITION, tool.name())
                .indent()
                .indent();
        if (!tool.description().isEmpty()) {
            code.add(".description($S)\n", tool.description());
        }
        code.add(".schema(schema)\n");
        tool.parameters().forEach(parameter -> code.add(".parameter($L)\n", parameter(parameter)));
        code.add(".returns($L)\n", type(tool.result()));
        code.add(
                ".method(target, $T.toolMethod($T.class, $S",
                DECLARATIONS,
                ClassName.get(toolClass),
                tool.declaration().getSimpleName());
        tool.declaration()
                .getParameters()
                .forEach(parameter -> code.add(", $T.class", TypeName.get(mirrors.types.erasure(parameter.asType()))));
        code.add("))\n");
        tool.reconciler()
                .ifPresent(reconciler -> code.add(
                        ".reconciler((values, attempt) -> $L)\n", call(reconciler.method(), reconciler.positions())));
        CodeBlock call = call(
                tool.declaration().getSimpleName().toString(),
                IntStream.range(0, tool.parameters().size()).boxed().toList());
        if (tool.returnsVoid()) {
            code.add(".calling((values, attempt) -> {\n$>$L;\nreturn null;\n$<});\n", call);
        } else {
            code.add(".calling((values, attempt) -> $L);\n", call);
        }
        return MethodSpec.methodBuilder(identifier + "Definition")
                .addModifiers(Modifier.PRIVATE, Modifier.STATIC)
                .returns(DEFINITION)
                .addParameter(target, "target")
                .addCode(code.unindent().unindent().build())
                .build();
    }

    private CodeBlock schema() {
        String json = Json.lines(tool.schema().root());
        CodeBlock.Builder code = CodeBlock.builder();
        if (json.length() <= MAX_CONSTANT) {
            code.add(
                    "\"\"\"\n$L\"\"\"",
                    json.replace("\\", "\\\\").replace("\"\"\"", "\"\"\\\"").replace("\n", "\\\n"));
        } else {
            code.add("$T.join($S", String.class, "");
            Pattern.compile("(?s).{1," + MAX_CONSTANT / 2 + "}")
                    .matcher(json.replace("\n", ""))
                    .results()
                    .forEach(part -> code.add(",\n$S", part.group()));
            code.add(")");
        }
        for (TypeElement type : tool.schema().computedEnums()) {
            code.add(
                    "\n.replace($S, $T.jsonValues($T.class))",
                    Schema.placeholder(type),
                    DECLARATIONS,
                    ClassName.get(type));
        }
        return code.build();
    }

    private CodeBlock effect() {
        Effect effect = tool.effect();
        CodeBlock.Builder code = CodeBlock.builder()
                .add(
                        switch (effect.kind()) {
                            case READ_ONLY -> CodeBlock.of("$T.readOnly()", EFFECT);
                            case SIDE_EFFECT -> CodeBlock.of("$T.sideEffect()", EFFECT);
                            case KEYED ->
                                CodeBlock.of("$T.idempotent($T.parse($S))", EFFECT, Duration.class, effect.keyTtl());
                            case NATURAL -> CodeBlock.of("$T.naturallyIdempotent()", EFFECT);
                        });
        if (effect.approval()) {
            code.add("\n.withApproval()");
        }
        if (effect.singleChange()) {
            code.add("\n.withSingleChange()");
        }
        if (effect.fallback()) {
            code.add("\n.withFallback()");
        }
        if (!effect.dependency().isEmpty()) {
            code.add("\n.withDependency($S)", effect.dependency());
        }
        if (!effect.scopes().isEmpty()) {
            code.add("\n.withScopes($L)", strings(effect.scopes()));
        }
        if (!effect.owner().isEmpty()) {
            code.add("\n.withOwner($S)", effect.owner());
        }
        if (!effect.formerly().isEmpty()) {
            code.add("\n.withFormerly($S)", effect.formerly());
        }
        if (!effect.rejectOn().isEmpty()) {
            code.add(
                    "\n.withRejectOn($L)",
                    effect.rejectOn().stream()
                            .map(type -> CodeBlock.of("$T.class", type))
                            .collect(CodeBlock.joining(", ")));
        }
        if (!tool.subjects().isEmpty()) {
            code.add("\n.withSubjects($L)", strings(tool.subjects()));
        }
        if (effect.repeatable()) {
            code.add("\n.withRepeatable()");
        }
        tool.reconciler()
                .map(Reconciler::finalAfter)
                .filter(wait -> !wait.isZero())
                .ifPresent(wait -> code.add("\n.withFinalAfter($T.parse($S))", Duration.class, wait));
        if (!tool.label().isEmpty()) {
            code.add("\n.withLabel($S)", tool.label());
        }
        if (effect.confirm()) {
            code.add("\n.withConfirm()");
        }
        if (effect.transactional()) {
            code.add("\n.withTransactional()");
        }
        tool.undoes().ifPresent(original -> code.add("\n.withUndoes($S)", original));
        if (tool.hidden()) {
            code.add("\n.withHidden()");
        }
        return code.build();
    }

    private static CodeBlock strings(List<String> texts) {
        return texts.stream().map(text -> CodeBlock.of("$S", text)).collect(CodeBlock.joining(", "));
    }

    private CodeBlock parameter(Parameter parameter) {
        CodeBlock.Builder code = CodeBlock.builder();
        if (parameter.source() == Source.ARGUMENT) {
            code.add("$T.argument($S, $L)", PARAMETER, parameter.name(), type(parameter.type()));
        } else {
            code.add(
                    "$T.of($S, $L, $T.$L)",
                    PARAMETER,
                    parameter.name(),
                    type(parameter.type()),
                    PARAMETER.nestedClass("Source"),
                    parameter.source());
        }
        return code.add(parameter.operationKey() ? ".asOperationKey()" : "")
                .add(parameter.sensitive() ? ".asSensitive()" : "")
                .build();
    }

    private static CodeBlock type(TypeMirror type) {
        boolean generic = Mirrors.parts(type).anyMatch(part -> TypeName.get(part) instanceof ParameterizedTypeName);
        return generic
                ? CodeBlock.of("new $T<$T>() {}.type()", spi("TypeToken"), TypeName.get(type))
                : CodeBlock.of("$T.class", TypeName.get(type));
    }

    private CodeBlock call(String method, List<Integer> positions) {
        return CodeBlock.of(
                "target.$N($L)", method, positions.stream().map(this::value).collect(CodeBlock.joining(", ")));
    }

    private CodeBlock value(int position) {
        if (position == Reconciler.ATTEMPT || tool.parameters().get(position).source() == Source.ATTEMPT) {
            return CodeBlock.of("attempt");
        }
        TypeName type = TypeName.get(tool.parameters().get(position).type());
        if (type.toString().equals("dev.langchain4j.invocation.InvocationParameters")) {
            // A direct call has none.
            return CodeBlock.of("values[$1L] == null ? new $2T() : ($2T) values[$1L]", position, type);
        }
        if (type.toString().equals(ToolReader.TOOL_CONTEXT)) {
            return CodeBlock.of(
                    "values[$1L] == null ? new $2T($3T.of()) : ($2T) values[$1L]", position, type, Map.class);
        }
        return type.equals(ClassName.OBJECT)
                ? CodeBlock.of("values[$L]", position)
                : CodeBlock.of("($T) values[$L]", type, position);
    }
}
