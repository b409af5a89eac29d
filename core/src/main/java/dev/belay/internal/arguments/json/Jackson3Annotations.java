package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.annotation.JsonPOJOBuilder;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import dev.belay.annotations.Sensitive;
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
 * Also reads Jackson 3's annotations. One of Jackson's own classes is replaced by Jackson 2's of the same name, and
 * Jackson 3 runs any other serializer, deserializer or converter. Jackson 2's own annotation comes first.
 */
public class Jackson3Annotations extends JacksonAnnotationIntrospector {
    static final String PACKAGE = "tools.jackson.databind.annotation.";
    static final String COUNTERPARTS = "com.fasterxml.jackson.databind.annotation.";
    static final String SERIALIZE = "JsonSerialize";

    private static final String DESERIALIZE = "JsonDeserialize";
    private static final String BUILDER = "JsonPOJOBuilder";
    private static final List<String> CODE_ATTRIBUTES =
            List.of("using", "converter", "contentUsing", "contentConverter");
    private static final long serialVersionUID = 1L;
    /** For each annotation, the attribute that may name a class which both versions of Jackson have. */
    private static final Map<String, String> CLASS_ATTRIBUTES =
            Map.of("JsonNaming", "value", "EnumNaming", "value", SERIALIZE, "using");

    private static final Pattern IN_BOTH_VERSIONS = Pattern.compile(
            "tools\\.jackson\\.databind\\.((Property|Enum)NamingStrategies\\$\\w+|ser\\.std\\.ToStringSerializer)");

    /** A search for a missing class is slow, and Jackson asks about every member. */
    private static final ClassValue<Boolean> SEEN_FROM = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return load(PACKAGE + SERIALIZE, type).isPresent();
        }
    };

    @Override
    public @Nullable Object findNamingStrategy(AnnotatedClass type) {
        return orJackson2Class(super.findNamingStrategy(type), type, "JsonNaming");
    }

    @Override
    public @Nullable Object findEnumNamingStrategy(MapperConfig<?> config, AnnotatedClass type) {
        return orJackson2Class(super.findEnumNamingStrategy(config, type), type, "EnumNaming");
    }

    @Override
    public @Nullable Object findSerializer(Annotated annotated) {
        Object found = orJackson2Class(super.findSerializer(annotated), annotated, SERIALIZE);
        return found != null ? found : serializer(annotated, "using", "converter");
    }

    @Override
    public @Nullable Object findContentSerializer(Annotated annotated) {
        Object found = super.findContentSerializer(annotated);
        return found != null ? found : serializer(annotated, "contentUsing", "contentConverter");
    }

    @Override
    public @Nullable Object findDeserializer(Annotated annotated) {
        Object found = super.findDeserializer(annotated);
        return found != null ? found : deserializer(annotated, "using", "converter");
    }

    @Override
    public @Nullable Object findContentDeserializer(Annotated annotated) {
        Object found = super.findContentDeserializer(annotated);
        return found != null ? found : deserializer(annotated, "contentUsing", "contentConverter");
    }

    @Override
    public @Nullable Class<?> findPOJOBuilder(AnnotatedClass type) {
        Class<?> found = super.findPOJOBuilder(type);
        return found != null ? found : named(type, DESERIALIZE, "builder").orElse(null);
    }

    @Override
    public JsonPOJOBuilder.@Nullable Value findPOJOBuilderConfig(AnnotatedClass builder) {
        JsonPOJOBuilder.Value found = super.findPOJOBuilderConfig(builder);
        return found != null
                ? found
                : followed(builder, BUILDER)
                        .map(Foreign::new)
                        .map(its -> new JsonPOJOBuilder.Value(
                                its.call("buildMethodName").text(),
                                its.call("withPrefix").text()))
                        .orElse(null);
    }

    /** The annotation also makes a private field a property. On an ignored field, that would bring its getter back. */
    @Override
    public @Nullable PropertyName findNameForSerialization(Annotated annotated) {
        PropertyName found = super.findNameForSerialization(annotated);
        return found == null && hasSerializer(annotated) && !_isIgnorable(annotated) ? PropertyName.USE_DEFAULT : found;
    }

    @Override
    public @Nullable PropertyName findNameForDeserialization(Annotated annotated) {
        PropertyName found = super.findNameForDeserialization(annotated);
        return found == null && followed(annotated, DESERIALIZE).isPresent() && !_isIgnorable(annotated)
                ? PropertyName.USE_DEFAULT
                : found;
    }

    /** Whether Jackson 3 runs code for this. A sensitive value needs none: a result masks it, and a fingerprint must not. */
    static boolean hasSerializer(Annotated annotated) {
        return followed(annotated, SERIALIZE)
                        .filter(annotation -> jackson2ClassFor(annotation).isEmpty())
                        .isPresent()
                && !annotated.hasAnnotation(Sensitive.class);
    }

    private static @Nullable Object serializer(Annotated annotated, String... attributes) {
        Class<?> code = hasSerializer(annotated)
                ? named(annotated, SERIALIZE, attributes).orElse(null)
                : null;
        return code == null ? null : new Jackson3Serializer(code, null);
    }

    private static @Nullable Object deserializer(Annotated annotated, String... attributes) {
        Class<?> code = named(annotated, DESERIALIZE, attributes).orElse(null);
        return code == null ? null : new Jackson3Deserializer(code);
    }

    private static Optional<Class<?>> named(Annotated annotated, String annotation, String... attributes) {
        return followed(annotated, annotation).flatMap(found -> namedBy(found, List.of(attributes)));
    }

    /** Jackson 3's annotation, if it is one that is followed, and Jackson 2's is not there too. */
    private static Optional<Annotation> followed(Annotated annotated, String annotation) {
        return find(annotated, PACKAGE + annotation)
                .filter(found -> isFollowed(found)
                        && find(annotated, COUNTERPARTS + annotation).isEmpty());
    }

    /** Whether all that this annotation says is followed: it names a builder, or one class that Jackson 3 can run. */
    static boolean isFollowed(Annotation annotation) {
        List<String> attributes = attributesSet(annotation);
        return switch (annotation.annotationType().getSimpleName()) {
            case SERIALIZE, DESERIALIZE ->
                attributes.equals(List.of("builder"))
                        || (attributes.size() == 1
                                && namedBy(annotation, CODE_ATTRIBUTES)
                                        .filter(Jackson3Annotations::canBeMade)
                                        .isPresent());
            case BUILDER -> true;
            default -> false;
        };
    }

    private static Optional<Class<?>> namedBy(Annotation annotation, List<String> attributes) {
        return attributesSet(annotation).stream()
                .filter(attributes::contains)
                .findFirst()
                .map(attribute ->
                        (Class<?>) new Foreign(annotation).call(attribute).value());
    }

    private static boolean canBeMade(Class<?> type) {
        return Stream.of(type.getDeclaredConstructors()).anyMatch(each -> each.getParameterCount() == 0);
    }

    private static @Nullable Object orJackson2Class(@Nullable Object found, Annotated annotated, String annotation) {
        return found != null
                ? found
                : find(annotated, PACKAGE + annotation)
                        .flatMap(Jackson3Annotations::jackson2ClassFor)
                        .orElse(null);
    }

    private static Optional<Annotation> find(Annotated annotated, String name) {
        Class<?> owner =
                annotated instanceof AnnotatedMember member ? member.getDeclaringClass() : annotated.getRawType();
        return isSeenFrom(owner)
                ? load(name, owner).map(type -> annotated.getAnnotation(type.asSubclass(Annotation.class)))
                : Optional.empty();
    }

    /** Whether this class could have any of Jackson 3's annotations. */
    static boolean isSeenFrom(Class<?> type) {
        return SEEN_FROM.get(type);
    }

    /** Jackson 2's class for the one that this annotation of Jackson 3 names. Empty if it says anything else. */
    static Optional<Class<?>> jackson2ClassFor(Annotation annotation) {
        String attribute = CLASS_ATTRIBUTES.get(annotation.annotationType().getSimpleName());
        if (attribute == null || !attributesSet(annotation).equals(List.of(attribute))) {
            return Optional.empty();
        }
        return new Foreign(annotation)
                .call(attribute)
                .as(Class.class)
                .map(type -> type.getName())
                .filter(IN_BOTH_VERSIONS.asMatchPredicate())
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

    private static Optional<Class<?>> load(String name, Class<?> seenFrom) {
        try {
            return Optional.of(Class.forName(name, false, seenFrom.getClassLoader()));
        } catch (ClassNotFoundException absent) {
            return Optional.empty();
        }
    }
}
