package dev.belay.internal.arguments.schema;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.CreatorProperty;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.belay.internal.Primitives;
import dev.belay.internal.arguments.json.Jackson3Check;
import dev.belay.internal.arguments.json.Jackson3Trees;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.arguments.json.Members;
import dev.belay.internal.arguments.json.Secrets;
import dev.belay.internal.arguments.shape.AnyShape;
import dev.belay.internal.arguments.shape.ChoiceShape;
import dev.belay.internal.arguments.shape.ListShape;
import dev.belay.internal.arguments.shape.MapShape;
import dev.belay.internal.arguments.shape.NullMeaning;
import dev.belay.internal.arguments.shape.NumberShape;
import dev.belay.internal.arguments.shape.ObjectShape;
import dev.belay.internal.arguments.shape.PatternShape;
import dev.belay.internal.arguments.shape.Property;
import dev.belay.internal.arguments.shape.Shape;
import dev.belay.internal.arguments.shape.TextShape;
import dev.belay.internal.arguments.shape.UnionShape;
import dev.belay.internal.arguments.shape.WrapperShape;
import dev.belay.spi.ToolParameter;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out the shapes of one tool's parameters. Jackson says what the properties are called and what types they have.
 * The tool's schema says which are offered and which are required, since {@code @Nullable} is often gone at run time.
 * Where the two disagree, the wrapper is older than a type that it takes, and the tool is refused.
 */
public final class ShapeBuilder {
    private static final String OUT_OF_DATE =
            "If that class has changed since the tool was compiled, rebuild from clean";

    private final ObjectMapper mapper;
    private final DeserializationConfig config;
    private final DeserializationContext context;
    private final Schema schema;
    private final IdentityHashMap<JsonNode, Map<JavaType, Shape>> known = new IdentityHashMap<>();

    public ShapeBuilder(ObjectMapper mapper, Schema schema) {
        this.mapper = mapper;
        this.config = mapper.getDeserializationConfig();
        this.context = ((DefaultDeserializationContext) mapper.getDeserializationContext()).createDummyInstance(config);
        this.schema = schema;
    }

    /** Adds one of the tool's parameters to the object that holds them all. */
    public Property addParameter(ObjectShape all, ToolParameter parameter, int slot, JsonFormat.Value format)
            throws JsonMappingException {
        String name = parameter.name();
        JavaType type = mapper.constructType(parameter.type());
        Shape shape = parameter.source() == ToolParameter.Source.ALL_ARGUMENTS
                ? new AnyShape(mapper)
                : PatternShape.of(of(type, schema.property(name)), format);
        Property property = new Property(
                name,
                name,
                shape,
                isRequired(schema, name, shape),
                parameter.sensitive(),
                values -> ((Object[]) values)[slot]);
        all.add(property, List.of());
        if (property.required() || schema.defaultOf(name).isPresent()) {
            all.whenNull(name, nullOfPresent(property, type, schema));
        }
        return property;
    }

    private Shape of(JavaType type, Schema described) throws JsonMappingException {
        Shape seen = knownAt(described).get(type);
        if (seen != null) {
            return seen;
        }
        Class<?> raw = Primitives.boxed(type.getRawClass());
        Jackson3Check.refuseIn(raw);
        Optional<Shape> scalar = NumberShape.of(raw).or(() -> TextShape.of(raw));
        if (scalar.isPresent()) {
            return scalar.get();
        } else if (raw == Boolean.class) {
            return ChoiceShape.BOOLEAN;
        } else if (raw.isEnum()) {
            return constants(raw, described);
        } else if (type.isReferenceType()) {
            return optional(type, described);
        } else if (type.isMapLikeType()) {
            Shape value = of(type.getContentType(), described.values());
            return new MapShape(
                    of(type.getKeyType(), Schema.NONE),
                    value,
                    isNullable(described.values(), value),
                    described.values().admitsNull(type.getContentType().getRawClass(), value));
        } else if (type.isContainerType() || raw == Iterable.class) {
            JavaType content = type.isContainerType() ? type.getContentType() : type.containedTypeOrUnknown(0);
            Shape element = of(content, described.items());
            return new ListShape(
                    element,
                    isNullable(described.items(), element),
                    described.items().admitsNull(content.getRawClass(), element),
                    Set.class.isAssignableFrom(raw));
        } else if (raw == Object.class || JsonNode.class.isAssignableFrom(raw) || Jackson3Trees.isTree(raw)) {
            return new AnyShape(mapper);
        } else if (raw == Class.class || raw == JavaType.class) {
            throw new IllegalArgumentException("a Class would let a caller name a class to load; take an enum");
        }
        TypeDeserializer subtypes = config.findTypeDeserializer(type);
        if (subtypes != null && (type.isAbstract() || !described.variants().isEmpty())) {
            return union(type, described, subtypes);
        }
        if (!(context.findContextualValueDeserializer(type, null) instanceof BeanDeserializerBase bean)) {
            throw new IllegalArgumentException(
                    raw.getName() + " has no schema; use a record, or seal it if it is abstract");
        }
        JavaType delegate = delegate(bean.getValueInstantiator(), described);
        if (delegate != null) {
            return wrapper(type, delegate, described);
        }
        ObjectShape object = new ObjectShape(type, described.allowsUnknown());
        knownAt(described).put(type, object);
        addProperties(object, type, described, subtypes == null ? null : subtypes.getPropertyName());
        return object;
    }

    /** The shapes made so far for one place in the schema, which a recursive type comes back to. */
    private Map<JavaType, Shape> knownAt(Schema described) {
        return known.computeIfAbsent(described.node(), unused -> new HashMap<>());
    }

    private Shape constants(Class<?> type, Schema described) {
        Map<Object, JsonNode> constants = new LinkedHashMap<>();
        Map<String, JsonNode> aliases = new HashMap<>();
        for (Object constant : type.getEnumConstants()) {
            JsonNode name = mapper.valueToTree(constant);
            String javaName = ((Enum<?>) constant).name();
            constants.put(constant, name.isValueNode() ? name : Json.NODES.textNode(javaName));
            Stream.of(type.getFields())
                    .filter(field -> field.getName().equals(javaName) && field.isAnnotationPresent(JsonAlias.class))
                    .flatMap(field ->
                            Stream.of(field.getAnnotation(JsonAlias.class).value()))
                    .forEach(alias -> aliases.put(alias, name));
        }
        List<String> names = constants.values().stream().map(JsonNode::asText).toList();
        if (!described.constants().isEmpty()
                && !Set.copyOf(described.constants()).equals(Set.copyOf(names))) {
            throw new IllegalArgumentException("the schema offers " + described.constants() + ", but " + type.getName()
                    + " has " + names + ". " + OUT_OF_DATE);
        }
        return new ChoiceShape("Enum", constants, aliases);
    }

    private Shape optional(JavaType type, Schema described) throws JsonMappingException {
        return new WrapperShape(null, true)
                .around(of(type.getReferencedType(), described), false, ShapeBuilder::unwrap);
    }

    private static @Nullable Object unwrap(Object optional) {
        if (optional instanceof OptionalInt value) {
            return value.isPresent() ? value.getAsInt() : null;
        } else if (optional instanceof OptionalLong value) {
            return value.isPresent() ? value.getAsLong() : null;
        } else if (optional instanceof OptionalDouble value) {
            return value.isPresent() ? value.getAsDouble() : null;
        }
        return ((Optional<?>) optional).orElse(null);
    }

    /** The one value that a class is made from; null if it is made from properties. */
    private @Nullable JavaType delegate(ValueInstantiator creator, Schema described) {
        if (creator.canCreateUsingDelegate()) {
            return creator.getDelegateType(config);
        }
        if (described.hasProperties()) {
            return null;
        }
        if (creator.canCreateUsingArrayDelegate()) {
            return creator.getArrayDelegateType(config);
        }
        Map<Class<?>, Boolean> scalars = new LinkedHashMap<>();
        scalars.put(String.class, creator.canCreateFromString());
        scalars.put(BigDecimal.class, creator.canCreateFromBigDecimal());
        scalars.put(BigInteger.class, creator.canCreateFromBigInteger());
        scalars.put(long.class, creator.canCreateFromLong());
        scalars.put(int.class, creator.canCreateFromInt());
        scalars.put(double.class, creator.canCreateFromDouble());
        scalars.put(boolean.class, creator.canCreateFromBoolean());
        scalars.values().removeIf(can -> !can);
        return scalars.keySet().stream().findFirst().map(mapper::constructType).orElse(null);
    }

    private Shape wrapper(JavaType type, JavaType delegate, Schema described) throws JsonMappingException {
        Class<?> raw = type.getRawClass();
        List<Field> fields = Members.fields(raw);
        Members.Getter field =
                fields.size() == 1 && delegate.hasRawClass(fields.get(0).getType())
                        ? Members.getter(fields.get(0))
                        : null;
        Members.Getter jsonValue =
                Members.getter(mapper.getSerializationConfig().introspect(type).findJsonValueAccessor());
        // Only a record's field is known to hold the value in the form that its creator takes.
        boolean transparent = raw.isRecord() && field != null;
        WrapperShape wrapper = new WrapperShape(raw, transparent);
        knownAt(described).put(type, wrapper);
        Members.Getter getter = transparent || jsonValue == null ? field : jsonValue;
        return wrapper.around(of(delegate, described), Secrets.holdsAny(raw), getter);
    }

    private Shape union(JavaType type, Schema described, TypeDeserializer subtypes) throws JsonMappingException {
        String discriminator = subtypes.getPropertyName();
        JsonTypeInfo.As inclusion = subtypes.getTypeInclusion();
        if (discriminator == null
                || (inclusion != JsonTypeInfo.As.PROPERTY && inclusion != JsonTypeInfo.As.EXISTING_PROPERTY)) {
            throw new IllegalArgumentException(type.getRawClass().getName()
                    + " must name its subtypes in a property; use @JsonTypeInfo(use = NAME, include = PROPERTY)");
        }
        Map<Class<?>, String> names = new LinkedHashMap<>();
        Map<String, Class<?>> classes = new HashMap<>();
        for (NamedType subtype : config.getSubtypeResolver()
                .collectAndResolveSubtypesByTypeId(
                        config, config.introspectClassAnnotations(type).getClassInfo())) {
            if (ClassUtil.isConcrete(subtype.getType()) && type.isTypeOrSuperTypeOf(subtype.getType())) {
                String name = subtype.hasName()
                        ? subtype.getName()
                        : subtypes.getTypeIdResolver().idFromValueAndType(null, subtype.getType());
                classes.put(name, subtype.getType());
                names.merge(
                        subtype.getType(),
                        name,
                        (one, other) -> described.variant(discriminator, other).hasProperties() ? other : one);
            }
        }
        Map<String, JsonNode> aliases = new HashMap<>();
        classes.forEach((name, subtype) -> aliases.put(name, Json.NODES.textNode(names.get(subtype))));
        UnionShape union = new UnionShape(discriminator, ChoiceShape.ofNames(new TreeSet<>(names.values()), aliases));
        knownAt(described).put(type, union);
        for (Map.Entry<Class<?>, String> entry : names.entrySet()) {
            String name = entry.getValue();
            JavaType subtype = context.constructSpecializedType(type, entry.getKey());
            Schema its = described.variant(discriminator, name);
            ObjectShape variant = new ObjectShape(subtype, its.allowsUnknown());
            variant.add(
                    new Property(discriminator, discriminator, TextShape.STRING, true, false, any -> name), List.of());
            addProperties(variant, subtype, its, discriminator);
            union.add(name, variant);
        }
        return union;
    }

    private void addProperties(ObjectShape object, JavaType type, Schema described, @Nullable String discriminator)
            throws JsonMappingException {
        Class<?> raw = type.getRawClass();
        BeanDescription description = config.introspect(type);
        Jackson3Check.refuseIn(raw);
        Optional.ofNullable(description.findPOJOBuilder()).ifPresent(Jackson3Check::refuseIn);
        if (!(context.findContextualValueDeserializer(type, null) instanceof BeanDeserializerBase bean)
                || !(bean.getValueInstantiator().canCreateFromObjectWith()
                        || bean.getValueInstantiator().canCreateUsingDefault())) {
            throw new IllegalArgumentException(raw.getName()
                    + " cannot be made from properties; make it a record, or give it a constructor with no"
                    + " parameters or a @JsonCreator");
        }
        Map<String, SettableBeanProperty> settable = new LinkedHashMap<>();
        bean.properties().forEachRemaining(property -> settable.put(property.getName(), property));
        List<Field> unseen = new ArrayList<>(Members.fields(raw));
        for (String name : described.hasProperties() ? described.propertyNames() : settable.keySet()) {
            SettableBeanProperty bound = settable.get(name);
            if (name.equals(discriminator)) {
                unseen.removeIf(field -> field.getName().equals(name));
            } else if (bound == null) {
                throw new IllegalArgumentException("the schema offers " + name + ", which Jackson cannot set on "
                        + raw.getName() + "; give it a setter, or mark it @JsonIgnore. " + OUT_OF_DATE);
            } else {
                BeanMember member = new BeanMember(description, bound);
                member.holder().ifPresent(unseen::remove);
                Property property = addProperty(object, member, bound, described);
                object.whenNull(
                        name,
                        property.required()
                                ? nullOfPresent(property, bound.getType(), described)
                                : member.tryNull(property, bean.getValueInstantiator(), context));
            }
        }
        boolean hasCreator = bean.getValueInstantiator().canCreateFromObjectWith();
        for (SettableBeanProperty bound : settable.values()) {
            // A creator may fill a field under another name. For anything else, the tool would get null or zero.
            boolean filled = described.propertyNames().contains(bound.getName())
                    || (hasCreator && bound.getMember() instanceof AnnotatedField);
            if (described.hasProperties() && !filled && new BeanMember(description, bound).isInput()) {
                throw new IllegalArgumentException(
                        "the schema lacks " + bound.getName() + " of " + raw.getName() + ". " + OUT_OF_DATE);
            }
        }
        if (!unseen.isEmpty()) {
            object.markOpaque();
        }
    }

    private Property addProperty(ObjectShape object, BeanMember member, SettableBeanProperty bound, Schema described)
            throws JsonMappingException {
        String name = bound.getName();
        Shape plain = of(bound.getType(), described.property(name));
        Shape shape = PatternShape.of(
                plain, bound.findPropertyFormat(config, bound.getType().getRawClass()));
        // Before JDK 22, javac hides this from the processor if the type comes from a class file.
        if (member.hasNullableType()) {
            described.makeOptional(name);
        }
        boolean required = isRequired(described, name, shape);
        object.add(
                member.toProperty(shape, required),
                bound.findAliases(config).stream()
                        .map(PropertyName::getSimpleName)
                        .toList());
        // Otherwise a bean's field would stay null instead of empty.
        if (isOptional(shape) && !(bound instanceof CreatorProperty)) {
            object.whenAbsent(name, Json.NODES.nullNode());
        }
        // A constructor may fill a missing time from the clock, and two equal calls would then get different
        // fingerprints.
        boolean mayBeNow =
                !required && (plain == NumberShape.LONG || (plain instanceof TextShape<?> text && text.isTemporal()));
        if (mayBeNow || member.holder().isEmpty()) {
            object.markOpaque();
        }
        return object.property(name);
    }

    /** What null means for a property that is never absent. */
    private static NullMeaning nullOfPresent(Property property, JavaType type, Schema owner) {
        return owner.property(property.name()).admitsNull(type.getRawClass(), property.shape())
                ? NullMeaning.VALUE
                : NullMeaning.ABSENT;
    }

    private static boolean isRequired(Schema owner, String name, Shape shape) {
        return owner.propertyNames().contains(name) ? owner.requires(name) : !isOptional(shape);
    }

    private static boolean isNullable(Schema described, Shape shape) {
        return described.nullable() || isOptional(shape);
    }

    private static boolean isOptional(Shape shape) {
        return shape instanceof WrapperShape wrapper && wrapper.isOptional();
    }
}
