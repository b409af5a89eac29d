package dev.belay.processor;

import java.util.List;
import java.util.Optional;

/**
 * The annotations with which one agent framework names and describes a tool. To support another framework, add a row
 * here, and its tool annotation to core's {@code ToolMethods}. An attribute that an annotation lacks reads as empty.
 *
 * @param tool the annotation on a method, which may have a {@code name}
 * @param toolDescription its attribute that describes the tool
 * @param parameter the annotation on a parameter, which has {@code required} and may have a {@code name} and a {@code
 *     defaultValue}
 * @param parameterDescriptions its attributes that describe the parameter, of which the first that is set counts
 */
record ToolAnnotations(String tool, String toolDescription, String parameter, List<String> parameterDescriptions) {
    private static final ToolAnnotations LANGCHAIN4J = new ToolAnnotations(
            "dev.langchain4j.agent.tool.Tool",
            "value",
            "dev.langchain4j.agent.tool.P",
            List.of("description", "value"));

    /** Its annotation for a parameter also goes on fields and record components. */
    static final ToolAnnotations SPRING_AI = new ToolAnnotations(
            "org.springframework.ai.tool.annotation.Tool",
            "description",
            "org.springframework.ai.tool.annotation.ToolParam",
            List.of("description"));

    private static final List<ToolAnnotations> FRAMEWORKS = List.of(LANGCHAIN4J, SPRING_AI);

    /** The nearest annotation that makes a method a tool, in any framework. */
    static Optional<Annotation> findTool(Annotations annotations) {
        return annotations.all().stream()
                .filter(each -> frameworkOf(each).isPresent())
                .findFirst();
    }

    /** Empty unless the annotation makes a method a tool. */
    static Optional<ToolAnnotations> frameworkOf(Annotation annotation) {
        return FRAMEWORKS.stream()
                .filter(row -> row.tool.equals(annotation.name()))
                .findFirst();
    }

    /** As a message shows the annotation on a parameter. */
    String parameterAnnotation() {
        return "@" + parameter.substring(parameter.lastIndexOf('.') + 1);
    }

    /** Whether a parameter's annotation can give it a name and a default. */
    boolean hasNamesAndDefaults() {
        return equals(LANGCHAIN4J);
    }

    Optional<String> toolName(Annotation onMethod) {
        return Optional.of(onMethod.text("name")).filter(name -> !name.isBlank());
    }

    String toolDescription(Annotation onMethod) {
        return onMethod.text(toolDescription);
    }

    Optional<String> parameterName(Annotations onParameter) {
        return onParameter.text(parameter, "name").filter(name -> !name.isBlank());
    }

    Optional<String> parameterDescription(Annotations onParameter) {
        return parameterDescriptions.stream()
                .flatMap(attribute -> onParameter.text(parameter, attribute).stream())
                .findFirst();
    }

    boolean isOptional(Annotations onParameter) {
        return onParameter.has(parameter) && !onParameter.flag(parameter, "required");
    }

    /** The parameter's annotation, if it gives a default. */
    Optional<Annotation> withDefault(Annotations onParameter) {
        return onParameter
                .find(parameter)
                .filter(found -> found.written("defaultValue").isPresent());
    }
}
