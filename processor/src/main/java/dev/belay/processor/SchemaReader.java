package dev.belay.processor;

import static dev.belay.processor.Annotations.JACKSON;

import com.palantir.javapoet.NameAllocator;
import com.palantir.javapoet.TypeName;
import dev.belay.processor.ToolClass.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Builds one tool's JSON Schema from its parameters, and reports the types that cannot be bound. */
final class SchemaReader {
    private static final Map<String, TypeKind> OPTIONAL_PRIMITIVES = Map.of(
            "java.util.OptionalInt",
            TypeKind.INT,
            "java.util.OptionalLong",
            TypeKind.LONG,
            "java.util.OptionalDouble",
            TypeKind.DOUBLE);
    private static final String NO_SCHEMA =
            "has no schema that a model could follow. Use a record, a string, a number, an enum, a java.time type, or a collection of those";

    /** How deep a type's arguments may grow before it is taken to expand for ever, as {@code A<T>} holding {@code A<List<T>>} does. */
    private static final int MAX_TYPE_PARTS = 32;

    /** The parameter that errors go to, and the way from it to the value being read. */
    private record Site(Element parameter, String path) {
        Site then(String step) {
            return new Site(parameter, path + step);
        }
    }

    private final Mirrors mirrors;
    private final Problems problems;
    private final Constraints constraints;
    private final Map<String, Object> parameters = Json.object();
    private final Map<Element, Property> arguments = new LinkedHashMap<>();
    private final List<String> required = new ArrayList<>();
    private final Set<TypeName> inProgress = new HashSet<>();
    private final Map<TypeName, String> recursive = new HashMap<>();
    private final NameAllocator definitionNames = new NameAllocator();
    private final Map<String, Object> definitions = new TreeMap<>();
    private final Set<TypeElement> computedEnums = new LinkedHashSet<>();
    private boolean endless;
    private boolean bindable = true;

    SchemaReader(Mirrors mirrors, Problems problems) {
        this.mirrors = mirrors;
        this.problems = problems;
        this.constraints = new Constraints(mirrors, problems);
    }

    static boolean isOptional(TypeMirror type) {
        return Mirrors.name(type).equals("java.util.Optional") || OPTIONAL_PRIMITIVES.containsKey(Mirrors.name(type));
    }

    /** Adds a parameter, and returns its schema. */
    Map<String, Object> parameter(Element element, Property parameter) {
        arguments.put(element, parameter);
        return add(parameter, new Site(element, parameter.name()), parameters, required);
    }

    /** The parameters that have been added, by their declarations. */
    Map<Element, Property> arguments() {
        return arguments;
    }

    /** Whether every parameter so far has a type that can be bound. */
    boolean isBindable() {
        return bindable;
    }

    Schema finish() {
        Map<String, Object> root = Json.object(
                "type", "object", "properties", parameters, "required", required, "additionalProperties", false);
        if (!definitions.isEmpty()) {
            root.put("$defs", definitions);
        }
        return new Schema(root, computedEnums);
    }

    private Map<String, Object> add(
            Property property, Site site, Map<String, Object> properties, List<String> requiredNames) {
        Map<String, Object> node = value(property.type(), property.annotations(), site);
        property.description()
                .ifPresent(text -> node.merge("description", text, (hint, unused) -> Json.join(text, hint.toString())));
        properties.put(property.name(), node);
        if (property.required()) {
            requiredNames.add(property.name());
        }
        return node;
    }

    private Map<String, Object> value(TypeMirror type, Annotations annotations, Site site) {
        Mirrors.requireResolved(type);
        try {
            Bean.refuseUndescribable(type, annotations);
            TypeKind primitive = OPTIONAL_PRIMITIVES.get(Mirrors.name(type));
            // Jakarta Validation looks inside an OptionalInt by itself, but not inside an Optional.
            TypeMirror constrained =
                    primitive == null ? mirrors.bound(type) : mirrors.types.getPrimitiveType(primitive);
            Optional<String> pattern = annotations
                    .text(JACKSON + "JsonFormat", "pattern")
                    .filter(unused -> mirrors.is(constrained, "java.time.temporal.Temporal", "java.time.MonthDay"));
            Map<String, Object> node = shape(constrained, site);
            if (pattern.isPresent()) {
                node = Json.object("type", "string", "description", "In the form " + pattern.get() + ".");
            }

            for (Annotation constraint : constraints.applicable(annotations, constrained)) {
                Keywords.apply(constraint, node, constrained.getKind() == TypeKind.ARRAY);
            }
            return node;
        } catch (Unbindable e) {
            bindable = false;
            problems.add(site.parameter(), "Cannot bind '%s': %s.", site.path(), e.reason());
            return Json.object();
        }
    }

    private Map<String, Object> shape(TypeMirror type, Site site) throws Unbindable {
        Optional<Map<String, Object>> scalar = Scalars.schema(Mirrors.name(mirrors.boxed(type)));
        if (scalar.isPresent()) {
            return scalar.get();
        }
        if (type instanceof ArrayType array) {
            return array.getComponentType().getKind() == TypeKind.BYTE
                    ? Json.object("type", "string", "description", "Base64.")
                    : Json.object("type", "array", "items", item(array.getComponentType(), false, site.then("[]")));
        }
        if (!(type instanceof DeclaredType declared)) {
            throw new Unbindable(type, "is a type variable. Make the class abstract, and fix the type in a subclass");
        }
        TypeElement element = Mirrors.element(declared);
        if (declared.getTypeArguments().size() != element.getTypeParameters().size()) {
            throw new Unbindable(type, "is a raw type. Give it its type arguments");
        }
        if (element.getKind() == ElementKind.ENUM) {
            return enumeration(element);
        }
        if (Mirrors.name(type).startsWith("java.") || mirrors.is(type, "java.util.Collection", "java.util.Map")) {
            return container(declared, site);
        }
        if (mirrors.is(type, "com.fasterxml.jackson.core.TreeNode", "tools.jackson.core.TreeNode")) {
            throw new Unbindable(type, NO_SCHEMA);
        }
        return named(declared, site);
    }

    private Map<String, Object> container(DeclaredType type, Site site) throws Unbindable {
        if (isOptional(type)) {
            TypeMirror content = type.getTypeArguments().get(0);
            return value(content, Annotations.onType(site.parameter(), content), site);
        }
        if (!Mirrors.name(type).startsWith("java.") && Mirrors.has(type.asElement(), Modifier.ABSTRACT)) {
            throw new Unbindable(type, "is a collection that Jackson cannot create. Use List, Set or Map");
        }
        Optional<TypeMirror> item =
                mirrors.is(type, "java.util.Collection") || Mirrors.name(type).equals("java.lang.Iterable")
                        ? mirrors.argument(type, "java.lang.Iterable", 0)
                        : Optional.empty();
        if (item.isPresent()) {
            return Json.object("type", "array", "items", item(item.get(), true, site.then("[]")));
        }
        Optional<TypeMirror> key = mirrors.argument(type, "java.util.Map", 0);
        if (key.isEmpty()) {
            throw new Unbindable(type, NO_SCHEMA);
        }
        Map<String, Object> node = Json.object(
                "type",
                "object",
                "additionalProperties",
                item(mirrors.argument(type, "java.util.Map", 1).orElseThrow(), true, site.then("[]")));
        constraints.applicable(Annotations.onType(site.parameter(), key.get()), key.get());
        if (key.get() instanceof DeclaredType keyType && keyType.asElement().getKind() == ElementKind.ENUM) {
            if (enumeration(Mirrors.element(keyType)).get("enum") instanceof List<?> names) {
                Json.describe(node, "Keys are among " + names + ".");
            }
        } else if (!Mirrors.name(key.get()).equals("java.lang.String")) {
            Json.describe(
                    node,
                    Scalars.asKey(Mirrors.name(key.get()))
                            .orElseThrow(
                                    () -> new Unbindable(
                                            key.get(),
                                            "cannot be the key of a JSON object. Use a String, an enum, an integer, a UUID or a java.time type")));
        }
        return node;
    }

    /** In {@code @Size String[]} the annotation also lands on the component, but it is the array that is validated. */
    private Map<String, Object> item(TypeMirror type, boolean validated, Site site) {
        Annotations annotations = Annotations.onType(site.parameter(), type);
        Map<String, Object> node = value(type, validated ? annotations : Annotations.NONE, site);
        return annotations.nullable() || isOptional(type)
                ? Json.object("anyOf", List.of(node, Json.object("type", "null")))
                : node;
    }

    private Map<String, Object> enumeration(TypeElement type) throws Unbindable {
        mirrors.awaitLombok(type);
        Optional<TypeMirror> value = new Bean(mirrors, (DeclaredType) type.asType()).jsonValue();
        if (value.isEmpty() && Annotations.on(type).findInDatabind("EnumNaming").isEmpty()) {
            return Json.object(
                    "type",
                    "string",
                    "enum",
                    type.getEnclosedElements().stream()
                            .filter(constant -> constant.getKind() == ElementKind.ENUM_CONSTANT)
                            .map(constant -> Annotations.on(constant)
                                    .text(JACKSON + "JsonProperty", "value")
                                    .orElse(constant.getSimpleName().toString()))
                            .toList());
        }
        if (!mirrors.isVisible(type)) {
            throw new Unbindable(
                    type.asType(),
                    "computes its JSON values, and the wrapper cannot reach it to list them. Make it visible to the tool class's package");
        }
        computedEnums.add(type);
        Object jsonType = value.flatMap(each -> Scalars.schema(Mirrors.name(mirrors.boxed(each))))
                .map(node -> node.get("type"))
                .orElse("string");
        return Json.object("type", jsonType, "enum", new Json.Literal(Schema.placeholder(type)));
    }

    /** A type of the application's: inline, unless it turns out to contain itself. */
    private Map<String, Object> named(DeclaredType type, Site site) throws Unbindable {
        TypeName key = TypeName.get(type);
        if (endless) {
            return Json.object();
        }
        if (Mirrors.parts(type).count() > MAX_TYPE_PARTS) {
            endless = true;
            throw new Unbindable(
                    mirrors.types.erasure(type),
                    "contains itself with ever larger type arguments. Give the recursive property the same arguments");
        }
        if (!recursive.containsKey(key) && inProgress.add(key)) {
            try {
                Map<String, Object> node = structure(type, site);
                if (!recursive.containsKey(key)) {
                    return node;
                }
                definitions.put(recursive.get(key), node);
            } finally {
                inProgress.remove(key);
            }
        }
        return Json.object(
                "$ref",
                "#/$defs/"
                        + recursive.computeIfAbsent(
                                key,
                                unused -> definitionNames.newName(
                                        type.asElement().getSimpleName().toString())));
    }

    private Map<String, Object> structure(DeclaredType type, Site site) throws Unbindable {
        Optional<Subtypes> subtypes = Subtypes.of(type, mirrors);
        if (subtypes.isEmpty()) {
            Bean bean = new Bean(mirrors, type);
            Optional<TypeMirror> delegate = new Creators(bean).delegate();
            return delegate.isPresent()
                    ? value(delegate.get(), Annotations.NONE, site)
                    : object(bean, Json.object(), site);
        }
        String discriminator = subtypes.get().discriminator();
        List<Map<String, Object>> choices = new ArrayList<>();
        for (Map.Entry<String, DeclaredType> subtype : subtypes.get().byName().entrySet()) {
            Bean bean = new Bean(mirrors, subtype.getValue());
            if (new Creators(bean).delegate().isPresent()) {
                throw new Unbindable(
                        subtype.getValue(),
                        "is not a JSON object, so it cannot carry '" + discriminator
                                + "'. Make it a record with named components");
            }
            if (!subtypes.get().declared()
                    && bean.properties().stream()
                            .anyMatch(property -> property.name().equals(discriminator))) {
                throw new Unbindable(
                        subtype.getValue(),
                        "has a property 'type', which also names the subtype. Rename it, or choose another discriminator with @JsonTypeInfo(use = NAME, property = \"...\")");
            }
            choices.add(object(
                    bean,
                    Json.object(discriminator, Json.object("type", "string", "enum", List.of(subtype.getKey()))),
                    site));
        }
        return Json.object("anyOf", choices);
    }

    private Map<String, Object> object(Bean bean, Map<String, Object> properties, Site site) throws Unbindable {
        List<String> requiredNames = new ArrayList<>(properties.keySet());
        for (Property property : bean.properties()) {
            if (!properties.containsKey(property.name())) {
                add(property, site.then("." + property.name()), properties, requiredNames);
            }
        }
        Map<String, Object> node = Json.object("type", "object", "properties", properties, "required", requiredNames);
        if (!bean.annotations().flag(JACKSON + "JsonIgnoreProperties", "ignoreUnknown")) {
            node.put("additionalProperties", false);
        }
        bean.annotations().description().ifPresent(text -> node.put("description", text));
        return node;
    }
}
