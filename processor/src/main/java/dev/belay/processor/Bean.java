package dev.belay.processor;

import static dev.belay.processor.Annotations.DATABIND;
import static dev.belay.processor.Annotations.DATABIND_3;
import static dev.belay.processor.Annotations.JACKSON;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import org.jspecify.annotations.Nullable;

/** A record or bean as core's Jackson sees it: which properties go in, and under which names. */
final class Bean {
    static final String JSON_PROPERTY = JACKSON + "JsonProperty";
    private static final String JSON_IGNORE = JACKSON + "JsonIgnore";
    private static final Pattern ACCESSOR = Pattern.compile("(?:get|is|set)(.+)");
    private static final Pattern LEADING_CAPITALS = Pattern.compile("^\\p{Lu}+");

    /** The members that make up one property. */
    private static final class Slot {
        final List<Element> members = new ArrayList<>();

        @Nullable
        TypeMirror parameter;

        @Nullable
        TypeMirror field;

        boolean visible;
    }

    final DeclaredType type;
    private final Mirrors mirrors;
    private final List<TypeElement> hierarchy;

    Bean(Mirrors mirrors, DeclaredType type) {
        this.mirrors = mirrors;
        this.type = type;
        this.hierarchy = mirrors.hierarchy(Mirrors.element(type)).stream()
                .filter(owner -> !owner.getQualifiedName().toString().startsWith("java."))
                .toList();
        hierarchy.forEach(mirrors::awaitLombok);
        hierarchy.stream().flatMap(Mirrors::supertypes).forEach(Mirrors::requireResolved);
    }

    /** Refuses the Jackson annotations that put the JSON's shape in code, or move it out of its own object. */
    static void refuseUndescribable(TypeMirror type, Annotations annotations) throws Unbindable {
        for (Annotation annotation : annotations.all()) {
            boolean undescribable = switch (annotation
                    .name()
                    .replace(JACKSON, "")
                    .replace(DATABIND, "")
                    .replace(DATABIND_3, "")) {
                case "JsonUnwrapped", "JsonAnySetter", "JsonIdentityInfo", "JacksonInject", "JsonBackReference" -> true;
                case "JsonTypeInfo" -> !(annotation.element() instanceof TypeElement);
                case "JsonIgnoreProperties", "JsonIncludeProperties" ->
                    !(annotation.element() instanceof TypeElement)
                            && !annotation.texts("value").isEmpty();
                // Whatever a deserializer does to a String, such as trimming it, the model still sends text.
                case "JsonDeserialize" ->
                    !Mirrors.name(type).equals("java.lang.String")
                            && Stream.of("using", "contentUsing", "converter", "contentConverter", "as", "contentAs")
                                    .anyMatch(name -> annotation.written(name).isPresent());
                default -> false;
            };
            if (undescribable) {
                throw new Unbindable(
                        type,
                        "uses @" + annotation.simpleName()
                                + " in a way that no schema can be derived from. Take a plain record, and convert it in the tool");
            }
        }
    }

    Annotations annotations() {
        return Annotations.on(hierarchy);
    }

    boolean hasMemberWith(String annotation) {
        return members().anyMatch(member -> Annotations.on(member).has(annotation));
    }

    /** The type of the member marked {@code @JsonValue}. */
    Optional<TypeMirror> jsonValue() {
        return members()
                .filter(member -> Annotations.on(member).flag(JACKSON + "JsonValue", "value"))
                .findFirst()
                .map(this::typeOf);
    }

    List<Property> properties() throws Unbindable {
        refuseUndescribable(
                type,
                Annotations.on(members()
                        .filter(member -> Annotations.on(member).has(JACKSON + "JsonAnySetter"))
                        .toList()));
        Map<String, Slot> slots = new LinkedHashMap<>();
        if (annotations()
                .findInDatabind("JsonDeserialize")
                .flatMap(found -> found.written("builder"))
                .isEmpty()) {
            addCreator(slots);
        }
        boolean allFields = showsAllFields();
        members().forEach(member -> addMember(member, slots, allFields));
        Map<String, Property> properties = new LinkedHashMap<>();
        for (Map.Entry<String, Slot> slot : slots.entrySet()) {
            Property property = property(slot.getKey(), slot.getValue());
            if (property != null && properties.put(property.name(), property) != null) {
                throw new Unbindable(type, "has two properties named '" + property.name() + "'. Rename one");
            }
        }
        return List.copyOf(properties.values());
    }

    private @Nullable Property property(String javaName, Slot slot) throws Unbindable {
        Annotations annotations = Annotations.onValue(slot.members);
        // Jackson writes straight to a field that has a getter, and the field is where type arguments are constrained.
        boolean byField = slot.parameter == null
                ? slot.visible
                : slot.field != null && mirrors.types.isSameType(slot.field, slot.parameter);
        TypeMirror input = byField ? slot.field : slot.parameter;
        String name = explicitName(annotations).orElse(Naming.apply(javaName, type, annotations()));
        if (input == null || isIgnored(name, slot, annotations)) {
            return null;
        }
        boolean required = !annotations.nullable()
                && !SchemaReader.isOptional(input)
                && !ToolAnnotations.SPRING_AI.isOptional(annotations);
        if (!required && input.getKind().isPrimitive()) {
            throw new Unbindable(
                    type,
                    "has an optional '" + name + "', but a primitive cannot be absent. Use "
                            + Mirrors.show(mirrors.boxed(input)));
        }
        return new Property(name, javaName, input, annotations, required, annotations.description());
    }

    private boolean isIgnored(String name, Slot slot, Annotations annotations) {
        // An ignored getter beside a setter with @JsonProperty is Jackson's older way of saying "write only".
        boolean writeOnly = componentNames().isEmpty()
                && slot.members.stream()
                        .filter(member -> !(member instanceof ExecutableElement method
                                && method.getParameters().isEmpty()))
                        .map(Annotations::on)
                        .anyMatch(own -> own.has(JSON_PROPERTY) && !own.has(JSON_IGNORE));
        return (annotations.flag(JSON_IGNORE, "value") && !writeOnly)
                || annotations
                        .text(JSON_PROPERTY, "access")
                        .filter("READ_ONLY"::equals)
                        .isPresent()
                || annotations()
                        .find(JACKSON + "JsonIgnoreProperties")
                        .filter(ignored -> ignored.texts("value").contains(name) && !ignored.flag("allowSetters"))
                        .isPresent()
                || annotations()
                        .find(JACKSON + "JsonIncludeProperties")
                        .filter(included -> !included.texts("value").contains(name))
                        .isPresent();
    }

    private static Optional<String> explicitName(Annotations annotations) {
        return annotations
                .text(JSON_PROPERTY, "value")
                .or(() -> annotations.text(JACKSON + "JsonSetter", "value"))
                .or(() -> annotations.text(JACKSON + "JsonGetter", "value"));
    }

    private void addCreator(Map<String, Slot> slots) throws Unbindable {
        Creators creators = new Creators(this);
        ExecutableElement creator = creators.chosen();
        List<String> names = creators.parameterNames(creator);
        for (int position = 0; position < creator.getParameters().size(); position++) {
            VariableElement parameter = creator.getParameters().get(position);
            Slot slot = slots.computeIfAbsent(
                    position < names.size() ? names.get(position) : javaNameOf(parameter), unused -> new Slot());
            slot.members.add(parameter);
            slot.parameter = parameterType(creator, position);
        }
    }

    /** Pairs a creator's parameter with the field or getter that has the same name in JSON. */
    private String javaNameOf(VariableElement parameter) throws Unbindable {
        Optional<String> name = explicitName(Annotations.on(parameter));
        if (name.isEmpty()) {
            throw new Unbindable(
                    type,
                    "has a creator whose parameter '" + parameter + "' has no name at run time. Add @JsonProperty(\""
                            + parameter + "\")");
        }
        for (Element member : members().toList()) {
            String javaName = propertyName(member);
            if (explicitName(Annotations.on(member))
                    .orElse(Naming.apply(javaName, type, annotations()))
                    .equals(name.get())) {
                return javaName;
            }
        }
        // The field may have the parameter's name, and be renamed by the creator alone.
        return parameter.getSimpleName().toString();
    }

    private void addMember(Element member, Map<String, Slot> slots, boolean allFields) {
        boolean marked = Stream.of("JsonProperty", "JsonGetter", "JsonSetter")
                .anyMatch(annotation -> Annotations.on(member).has(JACKSON + annotation));
        boolean visible = marked || Mirrors.has(member, Modifier.PUBLIC);
        Supplier<Slot> slotOf = () -> slots.computeIfAbsent(propertyName(member), unused -> new Slot());
        if (member instanceof ExecutableElement method) {
            if (method.getParameters().size() == 1
                    && (marked || method.getSimpleName().toString().matches("set.+"))) {
                Slot slot = slotOf.get();
                slot.members.addAll(List.of(method, method.getParameters().get(0)));
                // Of overloaded setters, the one that takes the field's type.
                if (slot.parameter == null
                        || (slot.field != null && mirrors.types.isSameType(slot.field, parameterType(method, 0)))) {
                    slot.parameter = parameterType(method, 0);
                }
            } else if (method.getParameters().isEmpty()
                    && (marked
                            || isGetter(method)
                            || componentNames().contains(method.getSimpleName().toString()))) {
                slotOf.get().members.add(method);
                slotOf.get().visible |= visible;
            }
        } else if (marked || !Mirrors.has(member, Modifier.TRANSIENT)) {
            Slot slot = slotOf.get();
            slot.members.add(0, member);
            slot.field = typeOf(member);
            slot.visible |= visible || allFields;
        }
    }

    private boolean isGetter(ExecutableElement method) {
        String name = method.getSimpleName().toString();
        return method.getParameters().isEmpty()
                && (name.matches("get.+")
                        || (name.matches("is.+")
                                && Mirrors.name(mirrors.boxed(method.getReturnType()))
                                        .equals("java.lang.Boolean")));
    }

    /** Core reads the fields of a class that has neither a public field nor a getter. */
    private boolean showsAllFields() {
        return annotations()
                        .text(JACKSON + "JsonAutoDetect", "fieldVisibility")
                        .filter("ANY"::equals)
                        .isPresent()
                || members()
                        .filter(member -> Mirrors.has(member, Modifier.PUBLIC))
                        .allMatch(member -> member instanceof ExecutableElement method && !isGetter(method));
    }

    /** Jackson lowers every leading capital: {@code getURL} is {@code url}. */
    private String propertyName(Element member) {
        String name = member.getSimpleName().toString();
        Matcher accessor = ACCESSOR.matcher(name);
        if (member.getKind() != ElementKind.METHOD || componentNames().contains(name) || !accessor.matches()) {
            return name;
        }
        return LEADING_CAPITALS
                .matcher(accessor.group(1))
                .replaceFirst(capitals -> capitals.group().toLowerCase(Locale.ROOT));
    }

    List<String> componentNames() {
        return Mirrors.element(type).getRecordComponents().stream()
                .map(component -> component.getSimpleName().toString())
                .toList();
    }

    /** Instance fields and then methods, a base's first. */
    private Stream<Element> members() {
        List<Element> members = new ArrayList<>();
        hierarchy.forEach(owner -> members.addAll(0, owner.getEnclosedElements()));
        return Stream.<Element>concat(
                        ElementFilter.fieldsIn(members).stream(), ElementFilter.methodsIn(members).stream())
                .filter(member -> !Mirrors.has(member, Modifier.STATIC));
    }

    private TypeMirror typeOf(Element member) {
        TypeMirror substituted = mirrors.types.asMemberOf(type, member);
        return member instanceof ExecutableElement method
                ? Mirrors.annotated(method.getReturnType(), ((ExecutableType) substituted).getReturnType())
                : Mirrors.annotated(member.asType(), substituted);
    }

    TypeMirror parameterType(ExecutableElement method, int position) {
        return Mirrors.annotated(
                method.getParameters().get(position).asType(),
                ((ExecutableType) mirrors.types.asMemberOf(type, method))
                        .getParameterTypes()
                        .get(position));
    }
}
