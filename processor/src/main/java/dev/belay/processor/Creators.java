package dev.belay.processor;

import static dev.belay.processor.Annotations.JACKSON;

import com.palantir.javapoet.TypeName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** How Jackson makes an instance of a record or bean. */
final class Creators {
    private static final String CONSTRUCTOR_PROPERTIES = "java.beans.ConstructorProperties";

    private final Bean bean;
    private final TypeElement element;

    Creators(Bean bean) {
        this.bean = bean;
        this.element = Mirrors.element(bean.type);
    }

    /** The type that the bean is written as, if it is not an object with properties of its own. */
    Optional<TypeMirror> delegate() throws Unbindable {
        Bean.refuseUndescribable(bean.type, bean.annotations());
        Optional<TypeMirror> value = bean.jsonValue();
        Optional<ExecutableElement> creator =
                annotated().filter(found -> found.getParameters().size() == 1);
        if (creator.isPresent()) {
            String mode = mode(creator.get()).orElse("PROPERTIES");
            boolean named = Annotations.on(creator.get().getParameters().get(0)).has(Bean.JSON_PROPERTY)
                    || isCanonical(creator.get());
            if (mode.equals("DELEGATING") || (mode.equals("DEFAULT") && (!named || value.isPresent()))) {
                return Optional.of(bean.parameterType(creator.get(), 0));
            }
        }
        if (value.isPresent()
                && candidates()
                        .noneMatch(each -> each.getParameters().size() == 1
                                && TypeName.get(value.get()).equals(TypeName.get(bean.parameterType(each, 0))))) {
            throw new Unbindable(
                    bean.type,
                    "has a @JsonValue but nothing to make it from one. Add a @JsonCreator that takes a "
                            + Mirrors.show(value.get()));
        }
        return value;
    }

    /** The constructor or factory that takes its properties, or takes nothing. */
    ExecutableElement chosen() throws Unbindable {
        Optional<ExecutableElement> annotated = annotated();
        if (annotated.isEmpty() && Mirrors.has(element, Modifier.ABSTRACT)) {
            throw new Unbindable(
                    bean.type,
                    "is abstract, so there is no class to create. Seal it, or list its subtypes with @JsonTypeInfo(use = NAME) and @JsonSubTypes");
        }
        if (element.getNestingKind() == NestingKind.MEMBER && !Mirrors.has(element, Modifier.STATIC)) {
            throw new Unbindable(bean.type, "is an inner class, which needs an outer instance. Make it static");
        }
        return annotated
                .or(() -> constructors().filter(this::isCanonical).findFirst())
                .or(() -> constructors()
                        .filter(constructor -> constructor.getParameters().isEmpty())
                        .findFirst())
                .orElseThrow(
                        () -> new Unbindable(
                                bean.type,
                                Annotations.on(element).has("kotlin.Metadata")
                                        ? "is a Kotlin class, and data classes are not supported. Give its constructor a @JsonCreator, and each parameter a @JsonProperty"
                                        : "has no constructor that Jackson can call. Make it a record, or add a constructor without parameters"
                                                + " or a @JsonCreator (with Lombok, @NoArgsConstructor or @Jacksonized @Builder)"));
    }

    /** The names that a creator's parameters have at run time, other than by {@code @JsonProperty}. */
    List<String> parameterNames(ExecutableElement creator) {
        return Annotations.on(creator)
                .find(CONSTRUCTOR_PROPERTIES)
                .map(found -> found.texts("value"))
                .orElse(isCanonical(creator) ? bean.componentNames() : List.of());
    }

    private Optional<ExecutableElement> annotated() {
        return candidates()
                .filter(creator ->
                        mode(creator).filter(mode -> !mode.equals("DISABLED")).isPresent())
                .max(Comparator.comparing(creator -> creator.getParameters().size()))
                .or(() -> constructors().filter(this::namesItsParameters).findFirst());
    }

    private boolean namesItsParameters(ExecutableElement constructor) {
        return !constructor.getParameters().isEmpty()
                && !isCanonical(constructor)
                && (Annotations.on(constructor).has(CONSTRUCTOR_PROPERTIES)
                        || constructor.getParameters().stream()
                                .allMatch(parameter -> Annotations.on(parameter).has(Bean.JSON_PROPERTY)));
    }

    private static Optional<String> mode(ExecutableElement creator) {
        return Annotations.on(creator).text(JACKSON + "JsonCreator", "mode");
    }

    private boolean isCanonical(ExecutableElement creator) {
        return element.getKind() == ElementKind.RECORD
                && creator.getKind() == ElementKind.CONSTRUCTOR
                && typesOf(creator.getParameters()).equals(typesOf(element.getRecordComponents()));
    }

    private static List<TypeName> typesOf(List<? extends Element> elements) {
        return elements.stream().map(each -> TypeName.get(each.asType())).toList();
    }

    private Stream<ExecutableElement> constructors() {
        return ElementFilter.constructorsIn(element.getEnclosedElements()).stream();
    }

    private Stream<ExecutableElement> candidates() {
        return Stream.concat(
                constructors(),
                ElementFilter.methodsIn(element.getEnclosedElements()).stream()
                        .filter(method -> Mirrors.has(method, Modifier.STATIC)));
    }
}
