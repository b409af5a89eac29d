package dev.belay.processor;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.type.TypeMirror;

/** The annotations that speak about one thing, from all the places where it is declared, nearest first. */
record Annotations(List<Annotation> all) {
    static final String BELAY = "dev.belay.annotations.";
    static final String JACKSON = "com.fasterxml.jackson.annotation.";
    static final String DATABIND = "com.fasterxml.jackson.databind.annotation.";
    static final String DATABIND_3 = "tools.jackson.databind.annotation.";
    static final Annotations NONE = new Annotations(List.of());

    static Annotations on(Element element) {
        return of(element, element.getAnnotationMirrors());
    }

    static Annotations on(List<? extends Element> elements) {
        return elements.stream().map(Annotations::on).reduce(NONE, Annotations::and);
    }

    /** Those on the declarations of a value, and those on its type there. */
    static Annotations onValue(List<? extends Element> elements) {
        return elements.stream()
                .map(element -> on(element).and(onType(element, Mirrors.valueType(element))))
                .reduce(NONE, Annotations::and);
    }

    /** Those on a use of a type; errors about them go to the element. */
    static Annotations onType(Element element, TypeMirror type) {
        return of(element, type.getAnnotationMirrors());
    }

    private static Annotations of(Element element, List<? extends AnnotationMirror> mirrors) {
        return new Annotations(
                mirrors.stream().map(mirror -> new Annotation(element, mirror)).toList());
    }

    Annotations and(Annotations farther) {
        return new Annotations(Stream.concat(all.stream(), farther.all.stream()).toList());
    }

    Optional<Annotation> find(String name) {
        return all.stream().filter(annotation -> annotation.name().equals(name)).findFirst();
    }

    /** An annotation of Jackson 2's databind, or else Jackson 3's of the same name. */
    Optional<Annotation> findInDatabind(String simpleName) {
        return find(DATABIND + simpleName).or(() -> find(DATABIND_3 + simpleName));
    }

    boolean has(String name) {
        return find(name).isPresent();
    }

    /** The attribute, if the annotation is there and the attribute is not empty. */
    Optional<String> text(String name, String attribute) {
        return find(name).map(annotation -> annotation.text(attribute)).filter(text -> !text.isEmpty());
    }

    boolean flag(String name, String attribute) {
        return find(name).filter(annotation -> annotation.flag(attribute)).isPresent();
    }

    /** Whether any library's {@code Nullable} is among them. */
    boolean nullable() {
        return all.stream().anyMatch(annotation -> annotation.simpleName().equals("Nullable"));
    }

    Optional<String> description() {
        return text("dev.langchain4j.model.output.structured.Description", "value")
                .or(() -> ToolAnnotations.SPRING_AI.parameterDescription(this))
                .or(() -> text(JACKSON + "JsonPropertyDescription", "value"))
                .or(() -> text(JACKSON + "JsonClassDescription", "value"));
    }
}
