package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializerBase;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.belay.annotations.Sensitive;
import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what is marked {@link Sensitive}, and has Jackson mask it in results. */
public final class Secrets {
    public static final String MASK = "***";

    private Secrets() {}

    public static boolean isSensitive(Class<?> owner, BeanPropertyDefinition property) {
        Stream<@Nullable AnnotatedMember> members = Stream.of(
                property.getConstructorParameter(), property.getField(), property.getGetter(), property.getSetter());
        return members.anyMatch(member -> member != null && member.hasAnnotation(Sensitive.class))
                || (property.hasSetter()
                        && isMarked(property.getSetter().getAnnotated().getParameters()[0]))
                || hasMarkedField(owner, property.getInternalName());
    }

    /** For a field or getter that Jackson has not made part of a property. */
    static boolean isSensitive(AnnotatedMember member) {
        return member.hasAnnotation(Sensitive.class)
                || hasMarkedField(member.getDeclaringClass(), Members.propertyName(member.getName()));
    }

    private static boolean hasMarkedField(Class<?> owner, String name) {
        return Members.fields(owner).stream()
                .anyMatch(field -> isMarked(field) && stem(field.getName()).equals(stem(name)));
    }

    /** Jackson does not link the field {@code IBAN} to {@code getIBAN()}, nor {@code isVip} or {@code mPin} to their getters. */
    private static String stem(String name) {
        return name.replaceFirst("^(is|m)(?=[\\p{Lu}_])", "").replace("_", "").toLowerCase(Locale.ROOT);
    }

    /** Whether a class that is written as one value has anything sensitive in it. */
    public static boolean holdsAny(Class<?> type) {
        return holdsAny(type, new HashSet<>());
    }

    private static boolean holdsAny(Class<?> type, Set<Class<?>> seen) {
        if (ClassUtil.isJDKClass(type) || !seen.add(type)) {
            return false;
        }
        for (Field field : Members.fields(type)) {
            if (isMarked(field) || holdsAny(field.getType(), seen)) {
                return true;
            }
        }
        return Stream.of(type.getMethods()).anyMatch(Secrets::isMarked);
    }

    public static boolean isMarked(AnnotatedElement element) {
        return element.isAnnotationPresent(Sensitive.class);
    }

    static SimpleModule masking() {
        // An exception's message and stack trace are not for a model, even inside a result.
        return new SimpleModule("belay-masking")
                .addSerializer(Throwable.class, new Mask())
                .setSerializerModifier(new Masking());
    }

    /** Reads a mask back as no value, where it stands for something other than a string. */
    static final class Unmasking extends DeserializationProblemHandler {
        @Override
        public @Nullable Object handleWeirdStringValue(
                DeserializationContext context, Class<?> type, String text, String failure) {
            return MASK.equals(text) ? nothing(type) : NOT_HANDLED;
        }

        @Override
        public @Nullable Object handleUnexpectedToken(
                DeserializationContext context,
                JavaType type,
                JsonToken token,
                JsonParser parser,
                @Nullable String failure)
                throws IOException {
            return MASK.equals(parser.getText()) ? nothing(type.getRawClass()) : NOT_HANDLED;
        }

        @Override
        public @Nullable Object handleMissingInstantiator(
                DeserializationContext context,
                Class<?> type,
                @Nullable ValueInstantiator instantiator,
                JsonParser parser,
                String failure)
                throws IOException {
            return MASK.equals(parser.getText()) ? nothing(type) : NOT_HANDLED;
        }

        private static @Nullable Object nothing(Class<?> type) {
            return type.isPrimitive() ? ClassUtil.defaultValue(type) : null;
        }
    }

    private static final class Masking extends BeanSerializerModifier {
        private static final long serialVersionUID = 1L;

        @Override
        public List<BeanPropertyWriter> changeProperties(
                SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> writers) {
            Set<String> sensitive = bean.findProperties().stream()
                    .filter(property -> isSensitive(bean.getBeanClass(), property))
                    .map(BeanPropertyDefinition::getName)
                    .collect(Collectors.toSet());
            writers.replaceAll(writer -> sensitive.contains(writer.getName()) ? new MaskedProperty(writer) : writer);
            return writers;
        }

        @Override
        public JsonSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription bean, JsonSerializer<?> serializer) {
            return bean.findJsonValueAccessor() != null && holdsAny(bean.getBeanClass()) ? new Mask() : serializer;
        }

        @Override
        public JsonSerializer<?> modifyKeySerializer(
                SerializationConfig config, JavaType type, BeanDescription bean, JsonSerializer<?> serializer) {
            return holdsAny(bean.getBeanClass()) ? new MaskedKey() : serializer;
        }
    }

    private static final class MaskedProperty extends BeanPropertyWriter {
        private static final long serialVersionUID = 1L;

        MaskedProperty(BeanPropertyWriter property) {
            super(property);
        }

        private MaskedProperty(BeanPropertyWriter property, PropertyName name) {
            super(property, name);
        }

        @Override
        protected BeanPropertyWriter _new(PropertyName name) {
            return new MaskedProperty(this, name);
        }

        /**
         * Claims to have a serializer. Otherwise Jackson would look for one for the property's type, and fail on a
         * value that is only ever written as a mask.
         */
        @Override
        public boolean hasSerializer() {
            return true;
        }

        @Override
        public void serializeAsField(Object bean, JsonGenerator out, SerializerProvider provider) throws Exception {
            out.writeFieldName(getName());
            serializeAsElement(bean, out, provider);
        }

        @Override
        public void serializeAsElement(Object bean, JsonGenerator out, SerializerProvider provider) throws Exception {
            out.writeString(get(bean) == null ? null : MASK);
        }
    }

    private static final class Mask extends ToStringSerializerBase {
        private static final long serialVersionUID = 1L;

        Mask() {
            super(Object.class);
        }

        @Override
        public String valueToString(Object value) {
            return MASK;
        }
    }

    private static final class MaskedKey extends JsonSerializer<Object> {
        @Override
        public void serialize(Object key, JsonGenerator out, SerializerProvider provider) throws IOException {
            out.writeFieldName(MASK);
        }
    }
}
