package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import dev.belay.internal.Foreign;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Also reads those of Jackson 3's annotations that only name one of Jackson's own classes, for which Jackson 2 has one of
 * the same name. Jackson 2's own annotation comes first.
 */
public class Jackson3Annotations extends JacksonAnnotationIntrospector {
    static final String PACKAGE = "tools.jackson.databind.annotation.";

    private static final long serialVersionUID = 1L;
    private static final Map<String, String> ATTRIBUTES =
            Map.of("JsonNaming", "value", "EnumNaming", "value", "JsonSerialize", "using");
    private static final Pattern HAS_A_TWIN = Pattern.compile(
            "tools\\.jackson\\.databind\\.((Property|Enum)NamingStrategies\\$\\w+|ser\\.std\\.ToStringSerializer)");

    @Override
    public @Nullable Object findNamingStrategy(AnnotatedClass type) {
        return orTwin(super.findNamingStrategy(type), type, "JsonNaming");
    }

    @Override
    public @Nullable Object findEnumNamingStrategy(MapperConfig<?> config, AnnotatedClass type) {
        return orTwin(super.findEnumNamingStrategy(config, type), type, "EnumNaming");
    }

    @Override
    public @Nullable Object findSerializer(Annotated annotated) {
        return orTwin(super.findSerializer(annotated), annotated, "JsonSerialize");
    }

    private static @Nullable Object orTwin(@Nullable Object found, Annotated annotated, String annotation) {
        if (found != null) {
            return found;
        }
        Class<?> owner =
                annotated instanceof AnnotatedMember member ? member.getDeclaringClass() : annotated.getRawType();
        return load(PACKAGE + annotation, owner)
                .<Annotation>map(type -> annotated.getAnnotation(type.asSubclass(Annotation.class)))
                .flatMap(Jackson3Annotations::jackson2ClassFor)
                .orElse(null);
    }

    /** Jackson 2's class for the one that this annotation of Jackson 3 names. Empty if it says anything else. */
    static Optional<Class<?>> jackson2ClassFor(Annotation annotation) {
        String attribute = ATTRIBUTES.get(annotation.annotationType().getSimpleName());
        if (attribute == null || !attributesSet(annotation).equals(List.of(attribute))) {
            return Optional.empty();
        }
        return new Foreign(annotation)
                .call(attribute)
                .as(Class.class)
                .map(type -> type.getName())
                .filter(HAS_A_TWIN.asMatchPredicate())
                .flatMap(name -> load(name.replace("tools.", "com.fasterxml."), Annotated.class));
    }

    static List<String> attributesSet(Annotation annotation) {
        return Stream.of(annotation.annotationType().getDeclaredMethods())
                .filter(attribute -> !Objects.deepEquals(
                        attribute.getDefaultValue(),
                        new Foreign(annotation).call(attribute.getName()).value()))
                .map(Method::getName)
                .sorted()
                .toList();
    }

    static Optional<Class<?>> load(String name, Class<?> seenFrom) {
        try {
            return Optional.of(Class.forName(name, false, seenFrom.getClassLoader()));
        } catch (ClassNotFoundException absent) {
            return Optional.empty();
        }
    }
}
