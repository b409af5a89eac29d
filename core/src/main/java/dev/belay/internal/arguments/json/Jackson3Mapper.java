package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.PropertyMetadata;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedConstructor;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedMethod;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.AnnotationMap;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.introspect.TypeResolutionContext;
import tools.jackson.databind.json.JsonMapper;

/** The Jackson 3 in which an application's serializers and deserializers run. It is loaded only once one is found. */
final class Jackson3Mapper {
    static final ObjectMapper INSTANCE = JsonMapper.builder()
            .annotationIntrospector(new HandingBack())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private Jackson3Mapper() {}

    /** Describes a property to Jackson 3, so that a contextual serializer finds the annotations that configure it. */
    static @Nullable BeanProperty describe(com.fasterxml.jackson.databind.@Nullable BeanProperty property) {
        if (property == null) {
            return null;
        }
        JavaType type = describe(property.getType());
        AnnotatedMember member = property.getMember() == null ? null : describe(property.getMember(), type);
        PropertyName name = PropertyName.construct(property.getName());
        return new BeanProperty.Std(name, type, null, member, PropertyMetadata.STD_OPTIONAL) {
            @Override
            public <A extends Annotation> @Nullable A getContextAnnotation(Class<A> annotation) {
                return property.getContextAnnotation(annotation);
            }
        };
    }

    static JavaType describe(com.fasterxml.jackson.databind.JavaType type) {
        JavaType[] parameters = type.getBindings().getTypeParameters().stream()
                .map(Jackson3Mapper::describe)
                .toArray(JavaType[]::new);
        return parameters.length == 0 || type.isArrayType()
                ? INSTANCE.constructType(type.getRawClass())
                : INSTANCE.getTypeFactory().constructParametricType(type.getRawClass(), parameters);
    }

    private static AnnotatedMember describe(
            com.fasterxml.jackson.databind.introspect.AnnotatedMember member, JavaType type) {
        Map<Class<?>, Annotation> byType = new HashMap<>();
        if (member.getAllAnnotations() != null) {
            member.getAllAnnotations().annotations().forEach(each -> byType.put(each.annotationType(), each));
        }
        AnnotationMap annotations = new AnnotationMap(byType);
        TypeResolutionContext types = declared -> type;
        if (member.getMember() instanceof Field field) {
            return new AnnotatedField(types, field, annotations);
        }
        if (member instanceof com.fasterxml.jackson.databind.introspect.AnnotatedParameter parameter
                && member.getMember() instanceof Constructor<?> constructor) {
            AnnotatedConstructor owner = new AnnotatedConstructor(types, constructor, null, null);
            return new AnnotatedParameter(owner, type, types, annotations, parameter.getIndex());
        }
        return new AnnotatedMethod(types, (Method) member.getMember(), annotations, null);
    }

    /** Jackson 3 writes no object by itself, because it would not mask what is sensitive. */
    private static final class HandingBack extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1L;

        @Override
        public Object findSerializer(MapperConfig<?> config, Annotated annotated) {
            return new Jackson3Serializer.HandBack();
        }

        /** Jackson 2 writes the type's name with the rest of the object. */
        @Override
        public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(MapperConfig<?> config, Annotated annotated) {
            return config instanceof SerializationConfig ? null : super.findPolymorphicTypeInfo(config, annotated);
        }
    }
}
