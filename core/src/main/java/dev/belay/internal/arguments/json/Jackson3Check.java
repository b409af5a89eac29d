package dev.belay.internal.arguments.json;

import static dev.belay.internal.arguments.json.Jackson3Annotations.COUNTERPARTS;
import static dev.belay.internal.arguments.json.Jackson3Annotations.SERIALIZE;
import static dev.belay.internal.arguments.json.Jackson3Annotations.attributesSet;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.belay.internal.ToolMethods;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Refuses what {@link Jackson3Annotations} does not follow. Jackson 2 would pass over such an annotation, and so show what
 * it was meant to mask. Everything goes by name, since Jackson 3 need not be on the class path.
 */
public final class Jackson3Check {
    private static final String TYPES = "tools.jackson.";
    private static final String ANNOTATIONS = Jackson3Annotations.PACKAGE;

    private static final ClassValue<Optional<String>> PROBLEMS = new ClassValue<>() {
        @Override
        protected Optional<String> computeValue(Class<?> type) {
            return problem(type);
        }
    };

    /** Its message names code and never a value, so it may be logged. */
    public static final class Unsupported extends IllegalArgumentException {
        private static final long serialVersionUID = 1L;

        Unsupported(String message) {
            super(message);
        }
    }

    private Jackson3Check() {}

    /** Looks at a class, its supertypes and their members, but not at the types of those members. */
    public static void refuseIn(Class<?> type) {
        Optional<String> problem = PROBLEMS.get(type);
        if (problem.isPresent()) {
            throw new Unsupported(problem.get());
        }
    }

    /**
     * Refuses Jackson 3's annotations on a tool's method and its parameters. Jackson never reads those, so adding
     * Jackson 2's would not help.
     */
    public static void refuseOn(Method tool) {
        withParameters(tool)
                .forEach(element -> relevant(element).findFirst().ifPresent(annotation -> {
                    throw new Unsupported(
                            ignored(annotation, element) + "convert the value in the tool, or mark it @Sensitive");
                }));
    }

    private static Optional<String> problem(Class<?> type) {
        // Belay converts Jackson 3's trees itself, and masks every exception, so neither is a problem.
        if (Jackson3Trees.isTree(type) || Throwable.class.isAssignableFrom(type)) {
            return Optional.empty();
        }
        List<Class<?>> hierarchy = ToolMethods.hierarchy(type);
        if (hierarchy.stream().anyMatch(each -> each.getName().startsWith(TYPES))) {
            return Optional.of(type.getName()
                    + " is a type that only Jackson 3 can convert, and Belay uses Jackson 2; use a record, or in a result"
                    + " a JsonNode");
        }
        // Reflection on every member of a class fails if one names a missing class, so it is done only where needed.
        List<AnnotatedElement> elements = hierarchy.stream()
                .filter(Jackson3Annotations::isSeenFrom)
                .flatMap(Jackson3Check::elements)
                .toList();
        return elements.stream()
                .flatMap(element -> relevant(element)
                        .filter(annotation -> !hasCounterpart(annotation, element)
                                && Jackson3Annotations.jackson2ClassFor(annotation)
                                        .isEmpty()
                                && !(Jackson3Annotations.isFollowed(annotation)
                                        && !isOnContainer(element, type)
                                        && !isOverruled(annotation, element, elements)))
                        .map(annotation -> ignored(annotation, element) + fix(annotation, element)))
                .findFirst();
    }

    /** Jackson 2 may write a collection as its declared type, and never look at its class. */
    private static boolean isOnContainer(AnnotatedElement element, Class<?> type) {
        return element instanceof Class && (Iterable.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type));
    }

    /** Jackson merges a property's annotations from all its declarations, and Jackson 2's on any of them would win. */
    private static boolean isOverruled(Annotation annotation, AnnotatedElement element, List<AnnotatedElement> all) {
        return all.stream()
                .filter(other -> property(other).equals(property(element)))
                .flatMap(other -> annotations(other).stream())
                .anyMatch(other -> other.annotationType().getName().equals(COUNTERPARTS + name(annotation)));
    }

    /** Empty for a class. */
    private static String property(AnnotatedElement element) {
        if (element instanceof Parameter parameter) {
            return parameter.getName();
        }
        return element instanceof Member member
                ? Members.propertyName(member.getName().replaceFirst("^set", "get"))
                : "";
    }

    private static Stream<AnnotatedElement> elements(Class<?> type) {
        return Stream.<Stream<? extends AnnotatedElement>>of(
                        Stream.of(type),
                        Stream.of(type.getDeclaredFields()),
                        Stream.of(type.getDeclaredMethods()).flatMap(Jackson3Check::withParameters),
                        Stream.of(type.getDeclaredConstructors()).flatMap(Jackson3Check::withParameters))
                .flatMap(each -> each);
    }

    private static Stream<AnnotatedElement> withParameters(Executable executable) {
        return Stream.concat(Stream.of(executable), Stream.of(executable.getParameters()));
    }

    /** Those of Jackson 3's annotations that would make a difference to what Belay writes or reads. */
    private static Stream<Annotation> relevant(AnnotatedElement element) {
        return annotations(element).stream()
                .filter(annotation -> annotation.annotationType().getName().startsWith(ANNOTATIONS))
                .filter(annotation -> !isIgnored(element) && !isCopyFromField(annotation, element))
                .filter(annotation -> !(name(annotation).equals(SERIALIZE) && Secrets.isMarked(element)));
    }

    private static boolean isIgnored(AnnotatedElement element) {
        return annotations(element).stream().anyMatch(each -> each instanceof JsonIgnore ignore && ignore.value());
    }

    /** A component's annotation is judged on its field, because the constructor's parameter cannot show {@code @JsonIgnore}. */
    private static boolean isCopyFromField(Annotation annotation, AnnotatedElement element) {
        return element instanceof Parameter parameter
                && parameter.getDeclaringExecutable() instanceof Constructor<?> constructor
                && constructor.getDeclaringClass().isRecord()
                && Members.fields(constructor.getDeclaringClass()).stream()
                        .anyMatch(field -> field.getName().equals(parameter.getName())
                                && annotations(field).contains(annotation));
    }

    /** Those on an element, and those that they bundle. */
    private static List<Annotation> annotations(AnnotatedElement element) {
        List<Annotation> all = new ArrayList<>(List.of(element.getDeclaredAnnotations()));
        for (int i = 0; i < all.size(); i++) {
            Class<? extends Annotation> type = all.get(i).annotationType();
            if (type.isAnnotationPresent(JacksonAnnotationsInside.class)) {
                Stream.of(type.getDeclaredAnnotations())
                        .filter(inner -> !all.contains(inner))
                        .forEach(all::add);
            }
        }
        return all;
    }

    /** A class for both versions has each annotation twice. Jackson 2's must set every attribute that Jackson 3's sets. */
    private static boolean hasCounterpart(Annotation annotation, AnnotatedElement element) {
        return annotations(element).stream()
                .anyMatch(other -> other.annotationType().getName().equals(COUNTERPARTS + name(annotation))
                        && attributesSet(other).containsAll(attributesSet(annotation)));
    }

    private static String ignored(Annotation annotation, AnnotatedElement element) {
        return "Jackson 3's @" + name(annotation) + " on " + place(element)
                + " would be ignored, because Belay uses Jackson 2; ";
    }

    private static String fix(Annotation annotation, AnnotatedElement element) {
        List<String> attributes = attributesSet(annotation);
        boolean canBeSensitive = name(annotation).equals(SERIALIZE) && !(element instanceof Class);
        return "put @" + COUNTERPARTS + name(annotation) + " beside it"
                + (attributes.isEmpty() ? "" : ", setting " + String.join(" and ", attributes) + " too")
                + (canBeSensitive ? "; or, to mask the value, put @Sensitive there" : "");
    }

    private static String place(AnnotatedElement element) {
        if (element instanceof Parameter parameter) {
            return "a parameter of " + place(parameter.getDeclaringExecutable());
        }
        if (element instanceof Member member) {
            String owner = member.getDeclaringClass().getName();
            return member instanceof Constructor ? "a constructor of " + owner : owner + "." + member.getName();
        }
        return ((Class<?>) element).getName();
    }

    private static String name(Annotation annotation) {
        return annotation.annotationType().getSimpleName();
    }
}
