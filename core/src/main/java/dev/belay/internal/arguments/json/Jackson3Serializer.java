package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.ser.ContextualSerializer;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.util.ClassUtil;
import tools.jackson.databind.util.Converter;

/** Lets Jackson 2 write a value with one of Jackson 3's serializers or converters. Thread-safe. */
final class Jackson3Serializer extends JsonSerializer<Object> implements ContextualSerializer {
    private static final JsonFactory FACTORY = new JsonFactory();

    private final Class<?> named;
    private final @Nullable BeanProperty property;
    private volatile @Nullable ValueSerializer<Object> delegate;

    Jackson3Serializer(Class<?> named, @Nullable BeanProperty property) {
        this.named = named;
        this.property = property;
    }

    @Override
    public JsonSerializer<?> createContextual(SerializerProvider provider, @Nullable BeanProperty its) {
        return new Jackson3Serializer(named, its);
    }

    /** The value is written as a property of its owner, since a serializer may ask the generator for either. */
    @Override
    public void serialize(Object value, JsonGenerator out, SerializerProvider provider) throws IOException {
        String name = Objects.requireNonNullElse(out.getOutputContext().getCurrentName(), "");
        StringWriter json = new StringWriter();
        try (var generator = Jackson3Mapper.INSTANCE.createGenerator(json)) {
            SerializationContext context = (SerializationContext) generator.objectWriteContext();
            context.setAttribute(SerializerProvider.class, provider);
            generator.writeStartObject(out.currentValue()).writeName(name);
            delegate(context).serialize(value, generator, context);
            generator.writeEndObject();
        } catch (UncheckedIOException handedBack) {
            throw handedBack.getCause();
        }
        for (Map.Entry<String, JsonNode> written : Json.read(json.toString()).properties()) {
            if (!written.getKey().equals(name)) {
                out.writeFieldName(written.getKey());
            }
            provider.defaultSerializeValue(written.getValue(), out);
        }
    }

    /** The serializer decides the whole form, so no type's name is added. */
    @Override
    public void serializeWithType(Object value, JsonGenerator out, SerializerProvider provider, TypeSerializer types)
            throws IOException {
        serialize(value, out, provider);
    }

    @SuppressWarnings("unchecked") // The annotation's author vouches that the converter takes this value.
    private ValueSerializer<Object> delegate(SerializationContext context) {
        ValueSerializer<Object> found = delegate;
        if (found == null) {
            Object made = ClassUtil.createInstance(named, true);
            found = made instanceof Converter<?, ?> converter
                    ? new Converting((Converter<Object, ?>) converter)
                    : context.handleSecondaryContextualization(
                            context.serializerInstance(null, made), Jackson3Mapper.describe(property));
            delegate = found;
        }
        return found;
    }

    private static final class Converting extends ValueSerializer<Object> {
        private final Converter<Object, ?> converter;

        Converting(Converter<Object, ?> converter) {
            this.converter = converter;
        }

        @Override
        public void serialize(Object value, tools.jackson.core.JsonGenerator out, SerializationContext context) {
            out.writePOJO(converter.convert(context, value));
        }
    }

    /** Has Jackson 2 write an object that a serializer passes on, under the same rules as the rest of the result. */
    static final class HandBack extends ValueSerializer<Object> {
        @Override
        public void serialize(Object value, tools.jackson.core.JsonGenerator out, SerializationContext context) {
            SerializerProvider provider = (SerializerProvider) context.getAttribute(SerializerProvider.class);
            StringWriter json = new StringWriter();
            try (JsonGenerator generator = FACTORY.createGenerator(json)) {
                provider.defaultSerializeValue(value, generator);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            out.writeRawValue(json.toString());
        }
    }
}
