package dev.belay.processor;

import com.palantir.javapoet.AnnotationSpec;
import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.JavaFile;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.NameAllocator;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import com.palantir.javapoet.WildcardTypeName;
import dev.belay.processor.ToolClass.Parameter;
import dev.belay.processor.ToolClass.Source;
import dev.belay.processor.ToolClass.Tool;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;

/** Writes the wrapper class: a typed method for each tool, and the definitions that Belay registers. */
final class WrapperWriter {
    private static final ClassName TYPED_CALLS = DefinitionWriter.spi("TypedCalls");
    private static final String NULLABLE = "org.jspecify.annotations.Nullable";

    private final ToolClass toolClass;
    private final Mirrors mirrors;
    private final TypeName target;

    /** Signatures in use. Two overloads may differ only in what is injected, and {@code notify(Attempt)} is a fair tool. */
    private final Set<String> taken = new HashSet<>(Set.of(
            "clone[]",
            "finalize[]",
            "getClass[]",
            "hashCode[]",
            "notify[]",
            "notifyAll[]",
            "toString[]",
            "wait[]",
            "wait[long]",
            "wait[long, int]"));

    WrapperWriter(ToolClass toolClass, Mirrors mirrors) {
        this.toolClass = toolClass;
        this.mirrors = mirrors;
        ClassName raw = ClassName.get(toolClass.type());
        TypeName[] wildcards = toolClass.type().getTypeParameters().stream()
                .map(unused -> WildcardTypeName.subtypeOf(Object.class))
                .toArray(TypeName[]::new);
        this.target = wildcards.length == 0 ? raw : ParameterizedTypeName.get(raw, wildcards);
    }

    JavaFile file() {
        TypeElement type = toolClass.type();
        ClassName name = ToolClass.wrapperOf(type);
        TypeSpec.Builder wrapper = TypeSpec.classBuilder(name)
                .addOriginatingElement(type)
                .addJavadoc("Written by Belay's processor from {@link $T}. Do not edit.\n", ClassName.get(type))
                .addAnnotation(marker())
                .addModifiers(Modifier.FINAL);
        if (isPublic(type)) {
            wrapper.addModifiers(Modifier.PUBLIC);
        }
        if (toolClass.tools().isEmpty()) {
            wrapper.addJavadoc("\n<p>Its tools are wrapped for each subtype that fixes their types.\n")
                    .addMethod(MethodSpec.constructorBuilder()
                            .addModifiers(Modifier.PRIVATE)
                            .build());
        } else {
            addTools(wrapper);
        }
        return JavaFile.builder(name.packageName(), wrapper.build())
                .skipJavaLangImports(true)
                .indent("    ")
                .build();
    }

    private static boolean isPublic(Element element) {
        return !(element instanceof TypeElement)
                || (Mirrors.has(element, Modifier.PUBLIC) && isPublic(Mirrors.parent(element)));
    }

    private AnnotationSpec marker() {
        AnnotationSpec.Builder marker = AnnotationSpec.builder(DefinitionWriter.spi("Wrapper"))
                .addMember("of", "$T.class", ClassName.get(toolClass.type()));
        toolClass.signatures().forEach(signature -> marker.addMember("signatures", "$S", signature));
        return marker.build();
    }

    private void addTools(TypeSpec.Builder wrapper) {
        NameAllocator names = new NameAllocator();
        List<DefinitionWriter> definitions = toolClass.tools().stream()
                .map(tool -> new DefinitionWriter(tool, names.newName(tool.name()), toolClass.type(), target, mirrors))
                .toList();
        // Whatever the tool class's own signatures would be warned about has been said there already.
        wrapper.addAnnotation(AnnotationSpec.builder(SuppressWarnings.class)
                        .addMember(
                                "value",
                                "{$S, $S, $S, $S, $S, $S, $S}",
                                "auxiliaryclass",
                                "deprecation",
                                "exports",
                                "overloads",
                                "rawtypes",
                                "removal",
                                "unchecked")
                        .build())
                .addField(TYPED_CALLS, "calls", Modifier.PRIVATE, Modifier.FINAL)
                .addMethod(MethodSpec.constructorBuilder()
                        .addJavadoc("Makes its calls in this task, guarded as a model's would be.\n")
                        .addModifiers(Modifier.PUBLIC)
                        .addParameter(ClassName.get("dev.belay", "Task"), "task")
                        .addStatement("this.calls = $T.of(task)", TYPED_CALLS)
                        .build());
        toolClass.tools().stream().filter(tool -> !tool.hidden()).forEach(tool -> wrapper.addMethod(typedMethod(tool)));
        List<MethodSpec> methods =
                definitions.stream().map(DefinitionWriter::method).toList();
        wrapper.addMethod(MethodSpec.methodBuilder("definitions")
                        .addJavadoc("Describes the tools to Belay, which calls this when the object is registered.\n")
                        .addModifiers(Modifier.PUBLIC, Modifier.STATIC)
                        .returns(ParameterizedTypeName.get(ClassName.get(List.class), DefinitionWriter.DEFINITION))
                        .addParameter(target, "target")
                        .addStatement(
                                "return $T.of(\n$L)",
                                List.class,
                                methods.stream()
                                        .map(method -> CodeBlock.of("$N(target)", method))
                                        .collect(CodeBlock.joining(",\n")))
                        .build())
                .addMethods(methods);
    }

    private MethodSpec typedMethod(Tool tool) {
        List<Parameter> arguments = tool.parameters().stream()
                .filter(parameter -> parameter.source() == Source.ARGUMENT)
                .toList();
        List<String> erased = arguments.stream()
                .map(parameter -> Mirrors.name(mirrors.types.erasure(typeOf(parameter))))
                .toList();
        String name = tool.declaration().getSimpleName().toString();
        while (!taken.add(name + erased)) {
            name += "_";
        }
        MethodSpec.Builder method = MethodSpec.methodBuilder(name)
                .addJavadoc("Calls the tool {@code $L}.\n", tool.name())
                .addModifiers(Modifier.PUBLIC)
                .returns(ParameterizedTypeName.get(
                        ClassName.get("dev.belay", "ToolResult"), TypeName.get(mirrors.boxed(tool.result()))));
        NameAllocator names = new NameAllocator();
        List<CodeBlock> values = new ArrayList<>();
        for (Parameter argument : arguments) {
            String parameter = names.newName(argument.javaName());
            method.addParameter(nullability(argument, TypeName.get(typeOf(argument))), parameter);
            values.add(CodeBlock.of("$N", parameter));
        }
        return method.addStatement(
                        "return this.calls.callTyped($S, new $T[] {$L})",
                        tool.name(),
                        Object.class,
                        CodeBlock.join(values, ", "))
                .build();
    }

    /** A primitive with a default is boxed, so that a caller can leave it out too. */
    private TypeMirror typeOf(Parameter argument) {
        return argument.required() ? argument.type() : mirrors.boxed(argument.type());
    }

    private TypeName nullability(Parameter argument, TypeName type) {
        if (argument.required() || SchemaReader.isOptional(argument.type())) {
            return type;
        }
        return mirrors.lookUp(NULLABLE)
                .map(nullable -> type.annotated(
                        AnnotationSpec.builder(ClassName.get(nullable)).build()))
                .orElse(type);
    }
}
