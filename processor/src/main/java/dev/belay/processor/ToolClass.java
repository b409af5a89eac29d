package dev.belay.processor;

import com.palantir.javapoet.ClassName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;

/**
 * What is written into a wrapper.
 *
 * @param type the class or interface that declares or inherits the tools
 * @param tools its tools; none if it leaves their types for a subclass to fix
 * @param signatures the parameter names of its own tools and reconcilers, for subclasses that see only its class file
 */
record ToolClass(TypeElement type, List<Tool> tools, List<String> signatures) {
    /** The rule that core's {@code Wrappers} also follows: {@code Shop.Billing} has {@code BelayShop_Billing}. */
    static ClassName wrapperOf(TypeElement type) {
        ClassName name = ClassName.get(type);
        return ClassName.get(name.packageName(), "Belay" + String.join("_", name.simpleNames()));
    }

    /**
     * One tool. Its {@code declaration} is the method that carries {@code @Tool}, or else {@code @Undoes}, and its result is
     * what a future or a {@code Pending} yields. Its subjects and its label use the names that the model sends.
     */
    record Tool(
            String name,
            String description,
            ExecutableElement declaration,
            Effect effect,
            List<Parameter> parameters,
            Schema schema,
            List<String> subjects,
            String label,
            TypeMirror result,
            boolean returnsVoid,
            Optional<String> undoes,
            Optional<Reconciler> reconciler) {
        /** Whether this is an undo that no model may call. */
        boolean hidden() {
            return ToolAnnotations.findTool(Annotations.on(declaration)).isEmpty();
        }

        /** The parameter that Java code, or else the model, knows by this name. */
        Optional<Parameter> parameter(String name) {
            return parameters.stream()
                    .filter(parameter -> parameter.javaName().equals(name))
                    .findFirst()
                    .or(() -> parameters.stream()
                            .filter(parameter -> parameter.name().equals(name))
                            .findFirst());
        }

        Tool with(Reconciler reconciler) {
            return new Tool(
                    name,
                    description,
                    declaration,
                    effect,
                    parameters,
                    schema,
                    subjects,
                    label,
                    result,
                    returnsVoid,
                    undoes,
                    Optional.of(reconciler));
        }
    }

    /** Where a value comes from; the names are those of core's {@code ToolParameter.Source}. */
    enum Source {
        ARGUMENT,
        ATTEMPT,
        MEMORY_ID,
        INVOCATION_PARAMETERS,
        CONNECTION,
        UNDONE_RESULT
    }

    /** One parameter. The model knows it as {@code name}, and Java code as {@code javaName}. */
    record Parameter(
            String name,
            String javaName,
            TypeMirror type,
            Source source,
            boolean required,
            boolean operationKey,
            boolean sensitive,
            Annotations annotations) {}

    /** When a repeat is safe. */
    enum Kind {
        READ_ONLY,
        SIDE_EFFECT,
        KEYED,
        NATURAL
    }

    /** The values of a tool's effect annotations. */
    record Effect(
            Kind kind,
            Duration keyTtl,
            boolean approval,
            boolean singleChange,
            boolean fallback,
            String dependency,
            List<String> scopes,
            String owner,
            String formerly,
            List<ClassName> rejectOn,
            boolean repeatable,
            String label,
            boolean confirm,
            boolean transactional) {}

    /** A reconciler, and for each of its parameters the position of the tool's that it takes, or {@link #ATTEMPT}. */
    record Reconciler(String method, List<Integer> positions, Duration finalAfter) {
        static final int ATTEMPT = -1;
    }

    /** A JSON Schema, and the enums whose values are left as {@link #placeholder}s because only running code knows them. */
    record Schema(Map<String, Object> root, Set<TypeElement> computedEnums) {
        static String placeholder(TypeElement type) {
            return "<values of " + type.getQualifiedName() + ">";
        }
    }
}
