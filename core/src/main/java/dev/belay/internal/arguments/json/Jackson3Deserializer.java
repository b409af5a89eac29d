package dev.belay.internal.arguments.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.StdConvertingDeserializer;
import tools.jackson.databind.util.ClassUtil;
import tools.jackson.databind.util.Converter;

/** Lets Jackson 2 read a value with one of Jackson 3's deserializers or converters. Thread-safe. */
final class Jackson3Deserializer extends JsonDeserializer<Object> implements ContextualDeserializer {
    private final ValueDeserializer<?> delegate;

    Jackson3Deserializer(Class<?> named) {
        Object made = ClassUtil.createInstance(named, true);
        delegate = made instanceof Converter<?, ?> converter ? converting(converter) : (ValueDeserializer<?>) made;
    }

    private Jackson3Deserializer(ValueDeserializer<?> delegate) {
        this.delegate = delegate;
    }

    @Override
    public JsonDeserializer<?> createContextual(DeserializationContext outer, @Nullable BeanProperty property) {
        try (var parser = Jackson3Mapper.INSTANCE.createParser("")) {
            var context = contextOf(parser);
            return new Jackson3Deserializer(context.handleSecondaryContextualization(
                    context.deserializerInstance(null, delegate),
                    Jackson3Mapper.describe(property),
                    Jackson3Mapper.describe(outer.getContextualType())));
        }
    }

    @Override
    public @Nullable Object deserialize(JsonParser in, DeserializationContext outer) throws IOException {
        try (var parser = Jackson3Mapper.INSTANCE.createParser(Json.write(outer.readTree(in)))) {
            parser.nextToken();
            return delegate.deserialize(parser, contextOf(parser));
        }
    }

    /** The deserializer decides the whole form, so no type's name is expected. */
    @Override
    public @Nullable Object deserializeWithType(JsonParser in, DeserializationContext outer, TypeDeserializer types)
            throws IOException {
        return deserialize(in, outer);
    }

    @Override
    public @Nullable Object getNullValue(DeserializationContext outer) {
        try (var parser = Jackson3Mapper.INSTANCE.createParser("")) {
            return delegate.getNullValue(contextOf(parser));
        }
    }

    @SuppressWarnings("unchecked") // Jackson 3 reads the type that the converter declares.
    private static ValueDeserializer<?> converting(Converter<?, ?> converter) {
        return new StdConvertingDeserializer<>((Converter<?, Object>) converter);
    }

    private static tools.jackson.databind.DeserializationContext contextOf(tools.jackson.core.JsonParser parser) {
        return (tools.jackson.databind.DeserializationContext) parser.objectReadContext();
    }
}
