package dev.belay.internal.arguments.validation;

import dev.belay.internal.Foreign;
import dev.belay.internal.Protobuf;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads a Kotlin class's default arguments, and the annotations on its types. By default the compiler records them only in
 * {@code @kotlin.Metadata}, as protobuf. Kotlin's own reader would put its runtime into every Java application.
 */
public final class KotlinMetadata {
    // The field numbers of Kotlin's metadata.proto.
    private static final int CLASS_CONSTRUCTOR = 8;
    private static final int CLASS_FUNCTION = 9;
    private static final int CLASS_PROPERTY = 10;
    private static final int CONSTRUCTOR_PARAMETER = 2;
    private static final int FUNCTION_NAME = 2;
    private static final int FUNCTION_RECEIVER = 5;
    private static final int FUNCTION_PARAMETER = 6;
    private static final int FUNCTION_JVM_SIGNATURE = 100;
    private static final int PARAMETER_FLAGS = 1;
    private static final int PARAMETER_NAME = 2;
    private static final int SIGNATURE_NAME = 1;
    private static final int DECLARED_TYPE = 3;
    private static final int TYPE_ARGUMENT = 2;
    private static final int ARGUMENT_TYPE = 2;
    private static final int TYPE_ANNOTATION = 100;
    private static final int ANNOTATION_CLASS = 1;

    /** The bit of a parameter's flags that says it has a default. */
    private static final int DECLARES_DEFAULT = 1 << 1;

    private final Class<?> owner;
    private final Protobuf declaration;
    private final List<String> strings;

    private KotlinMetadata(Class<?> owner, Protobuf declaration, List<String> strings) {
        this.owner = owner;
        this.declaration = declaration;
        this.strings = strings;
    }

    /** Empty for a class that was not written in Kotlin. */
    static Optional<KotlinMetadata> of(Class<?> type) {
        return Stream.of(type.getDeclaredAnnotations())
                .filter(annotation -> annotation.annotationType().getName().equals("kotlin.Metadata"))
                .findFirst()
                .map(Foreign::new)
                .flatMap(metadata -> {
                    // After a leading zero, each character stands for one byte.
                    String bytes = String.join("", texts(metadata, "d1"));
                    if (!bytes.startsWith("\0")) {
                        return Optional.empty();
                    }
                    ByteBuffer messages = ByteBuffer.wrap(bytes.substring(1).getBytes(StandardCharsets.ISO_8859_1));
                    return Optional.of(
                            new KotlinMetadata(type, Protobuf.afterDelimited(messages), texts(metadata, "d2")));
                });
    }

    /** A wrapper calls the method as Java does, with every argument, so the default would never be used. */
    public static void refuseDefaultArguments(Method method) {
        of(method.getDeclaringClass())
                .flatMap(kotlin -> kotlin.firstWithDefault(method))
                .ifPresent(parameter -> {
                    throw new IllegalArgumentException("Kotlin's default arguments are not supported, and '" + parameter
                            + "' has one. Remove it. To keep the parameter optional, make it nullable, or with LangChain4j"
                            + " give it a @P(defaultValue = \"...\")");
                });
    }

    private Optional<String> firstWithDefault(Method method) {
        return functions(method)
                .flatMap(function -> function.all(FUNCTION_PARAMETER))
                .filter(parameter -> (parameter.integer(PARAMETER_FLAGS) & DECLARES_DEFAULT) != 0)
                .map(parameter -> string(parameter.integer(PARAMETER_NAME)))
                .findFirst();
    }

    private static List<String> texts(Foreign metadata, String attribute) {
        return metadata.call(attribute).as(String[].class).map(List::of).orElse(List.of());
    }

    /** The annotations within the types of a method's parameters. */
    Stream<Class<?>> onParameters(Method method) {
        return functions(method)
                .flatMap(function -> function.all(FUNCTION_PARAMETER))
                .flatMap(this::onDeclaredType);
    }

    Stream<Class<?>> onResult(Method method) {
        return functions(method).flatMap(this::onDeclaredType);
    }

    /** The annotations within the types of the properties, and of the constructors' parameters. */
    Stream<Class<?>> onProperties() {
        return Stream.concat(
                        declaration.all(CLASS_PROPERTY),
                        declaration.all(CLASS_CONSTRUCTOR).flatMap(each -> each.all(CONSTRUCTOR_PARAMETER)))
                .flatMap(this::onDeclaredType);
    }

    /** Overloads that take equally many parameters are not told apart. */
    private Stream<Protobuf> functions(Method method) {
        return declaration
                .all(CLASS_FUNCTION)
                .filter(function -> jvmName(function).equals(method.getName()))
                .filter(function -> function.all(FUNCTION_PARAMETER).count()
                                + function.all(FUNCTION_RECEIVER).count()
                        == method.getParameterCount());
    }

    private String jvmName(Protobuf function) {
        // String 0 is the class's own name, so here it means that the JVM's name is the Kotlin name.
        return string(function.all(FUNCTION_JVM_SIGNATURE)
                .map(signature -> signature.integer(SIGNATURE_NAME))
                .filter(index -> index != 0)
                .findFirst()
                .orElse(function.integer(FUNCTION_NAME)));
    }

    private Stream<Class<?>> onDeclaredType(Protobuf member) {
        return member.all(DECLARED_TYPE).flatMap(this::within);
    }

    private Stream<Class<?>> within(Protobuf type) {
        return Stream.concat(
                type.all(TYPE_ANNOTATION).flatMap(annotation -> load(string(annotation.integer(ANNOTATION_CLASS)))),
                type.all(TYPE_ARGUMENT).flatMap(each -> each.all(ARGUMENT_TYPE)).flatMap(this::within));
    }

    private String string(long index) {
        return index < strings.size() ? strings.get((int) index) : "";
    }

    private Stream<Class<?>> load(String descriptor) {
        try {
            String name = descriptor.replaceFirst("^L(.*);$", "$1").replace('/', '.');
            return Stream.of(Class.forName(name, false, owner.getClassLoader()));
        } catch (ClassNotFoundException onlyForTheCompiler) {
            return Stream.empty();
        }
    }
}
