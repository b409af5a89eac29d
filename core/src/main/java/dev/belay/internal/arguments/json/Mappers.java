package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.VisibilityChecker;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.util.ClassUtil;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How Jackson is set up. */
public final class Mappers {
    private Mappers() {}

    /** Binds clean arguments, with the given deserializers for scalars. */
    public static ObjectMapper forArguments(SimpleModule scalars) {
        return common(new AsTheSchemaSays())
                .addModule(scalars.addAbstractTypeMapping(Set.class, LinkedHashSet.class))
                .disable(MapperFeature.USE_GETTERS_AS_SETTERS)
                .build();
    }

    /** Writes results, with sensitive values masked, and reads them back. */
    public static ObjectMapper forResults() {
        return common(new ForResults())
                .addModule(Secrets.masking())
                .addHandler(new Secrets.Unmasking())
                .enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN)
                .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .build();
    }

    private static JsonMapper.Builder common(Conventions conventions) {
        return Json.exact(Json.UNLIMITED)
                .annotationIntrospector(conventions)
                .addModules(new Jdk8Module(), new JavaTimeModule())
                .disable(MapperFeature.REQUIRE_TYPE_ID_FOR_SUBTYPES)
                .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
                .disable(SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS);
    }

    /** The entries of an any-getter would be written without passing the mask, so a sensitive one is an ordinary getter. */
    private static final class ForResults extends Conventions {
        private static final long serialVersionUID = 1L;

        @Override
        public Boolean hasAnyGetter(Annotated annotated) {
            return Boolean.TRUE.equals(super.hasAnyGetter(annotated))
                    && !(annotated instanceof AnnotatedMember member && Secrets.isSensitive(member));
        }
    }

    /** Sets aside the annotations that would have Jackson read something other than what the schema offers. */
    private static final class AsTheSchemaSays extends Conventions {
        private static final long serialVersionUID = 1L;

        @Override
        public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(MapperConfig<?> config, Annotated annotated) {
            JsonTypeInfo.Value info = super.findPolymorphicTypeInfo(config, annotated);
            if (info != null
                    && (info.getIdType() == JsonTypeInfo.Id.CLASS
                            || info.getIdType() == JsonTypeInfo.Id.MINIMAL_CLASS)) {
                throw new IllegalArgumentException(annotated.getName()
                        + " would let a caller name a class to load; use @JsonTypeInfo(use = NAME)");
            }
            return info;
        }

        /** An enum's own factory may not know the values that are listed. */
        @Override
        public JsonCreator.@Nullable Mode findCreatorAnnotation(MapperConfig<?> config, Annotated annotated) {
            return annotated instanceof AnnotatedMember member
                            && member.getDeclaringClass().isEnum()
                    ? JsonCreator.Mode.DISABLED
                    : super.findCreatorAnnotation(config, annotated);
        }

        /** A shape would have an enum read from its ordinal, or a record from an array. */
        @Override
        public JsonFormat.@Nullable Value findFormat(Annotated annotated) {
            JsonFormat.Value format = super.findFormat(annotated);
            return format == null ? null : format.withShape(JsonFormat.Shape.ANY);
        }

        /** Jackson tells an absent property from a null one, and a clean value has no nulls. */
        @Override
        public @Nullable Boolean hasRequiredMarker(AnnotatedMember member) {
            return null;
        }
    }

    /** What holds without annotations: a sealed type is told apart by "type", and a class of bare fields has them read. */
    private static class Conventions extends Jackson3Annotations {
        private static final long serialVersionUID = 1L;
        private static final String DISCRIMINATOR = "type";

        /** An annotation, because the factory methods for its value differ between versions of Jackson. */
        @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = DISCRIMINATOR)
        private interface SealedDefault {}

        /** Jackson asks this of each class before it writes one, also of those that no declaration shows. */
        @Override
        public @Nullable Object findSerializer(Annotated annotated) {
            if (annotated instanceof AnnotatedClass) {
                Jackson3Check.refuseIn(annotated.getRawType());
            }
            return isJackson3Tree(annotated) ? new Jackson3Trees.Writer() : super.findSerializer(annotated);
        }

        @Override
        public @Nullable Object findKeySerializer(Annotated annotated) {
            if (annotated instanceof AnnotatedClass) {
                Jackson3Check.refuseIn(annotated.getRawType());
            }
            return super.findKeySerializer(annotated);
        }

        @Override
        public @Nullable Object findDeserializer(Annotated annotated) {
            return isJackson3Tree(annotated)
                    ? new Jackson3Trees.Reader(annotated.getRawType())
                    : super.findDeserializer(annotated);
        }

        private static boolean isJackson3Tree(Annotated annotated) {
            return annotated instanceof AnnotatedClass && Jackson3Trees.isTree(annotated.getRawType());
        }

        @Override
        public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(MapperConfig<?> config, Annotated annotated) {
            JsonTypeInfo.Value declared = super.findPolymorphicTypeInfo(config, annotated);
            if (declared != null
                    || !isSealed(annotated)
                    || leaves(annotated.getRawType()).anyMatch(Conventions::clashes)) {
                return declared;
            }
            return JsonTypeInfo.Value.from(SealedDefault.class.getAnnotation(JsonTypeInfo.class));
        }

        @Override
        public @Nullable List<NamedType> findSubtypes(Annotated annotated) {
            List<NamedType> declared = super.findSubtypes(annotated);
            if (!isSealed(annotated)) {
                return declared;
            }
            List<NamedType> all = new ArrayList<>(declared == null ? List.of() : declared);
            leaves(annotated.getRawType())
                    .filter(leaf -> all.stream().noneMatch(listed -> listed.getType() == leaf))
                    .forEach(leaf -> all.add(new NamedType(leaf)));
            return all;
        }

        @Override
        public VisibilityChecker<?> findAutoDetectVisibility(AnnotatedClass type, VisibilityChecker<?> checker) {
            return super.findAutoDetectVisibility(
                    type,
                    hasOnlyHiddenFields(type.getRawType()) ? checker.withFieldVisibility(Visibility.ANY) : checker);
        }

        private static boolean hasOnlyHiddenFields(Class<?> type) {
            return !ClassUtil.isJDKClass(type)
                    && !type.isRecord()
                    && Members.fields(type).stream().noneMatch(field -> Modifier.isPublic(field.getModifiers()))
                    && Stream.of(type.getMethods())
                            .filter(method -> method.getDeclaringClass() != Object.class)
                            .noneMatch(method -> method.getParameterCount() == 0
                                    && method.getName().matches("(get|is)\\p{Lu}.*"));
        }

        private static boolean isSealed(Annotated annotated) {
            Class<?> type = annotated.getRawType();
            return annotated instanceof AnnotatedClass
                    && type.isSealed()
                    && !type.isEnum()
                    && !ClassUtil.isJDKClass(type);
        }

        private static Stream<Class<?>> leaves(Class<?> sealed) {
            return Stream.of(sealed.getPermittedSubclasses())
                    .flatMap(type -> type.isSealed() && !type.isEnum()
                            ? Stream.concat(Stream.of(type).filter(ClassUtil::isConcrete), leaves(type))
                            : Stream.of(type));
        }

        private static boolean clashes(Class<?> subtype) {
            return Members.fields(subtype).stream()
                    .anyMatch(field ->
                            field.getName().equals(DISCRIMINATOR) && !field.isAnnotationPresent(JsonProperty.class));
        }
    }
}
