package dev.belay.internal.tool;

import static dev.belay.internal.tool.DefinitionCheck.refusal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.belay.internal.Primitives;
import dev.belay.internal.arguments.json.Json;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolParameter.Source;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Checks that an undo fits the tool that it reverses. The processor has the same rules, but never sees a {@code
 * ToolSet}.
 */
final class UndoCheck {
    private UndoCheck() {}

    static void verify(ToolDefinition undo, ToolDefinition original) {
        if (!original.effect().undoes().isEmpty()) {
            throw refusal(undo.name(), "undoes '" + original.name() + "', but an undo cannot be undone.");
        }
        if (parametersOf(undo, Source.MEMORY_ID).findAny().isPresent() && !takesAll(undo)) {
            throw refusal(undo.name(), "is an undo, which may be started outside any chat. Remove its memory id.");
        }
        List<ToolParameter> results = parametersOf(undo, Source.UNDONE_RESULT).toList();
        if (results.size() > 1 || !results.stream().allMatch(each -> isSame(each.type(), original.resultType()))) {
            throw refusal(
                    undo.name(),
                    "may take the result of '" + original.name() + "' once, as a "
                            + original.resultType().getTypeName() + ".");
        }
        parametersOf(undo, Source.ARGUMENT).forEach(argument -> checkArgument(argument, undo, original));
        Set<String> missing = required(undo);
        missing.removeAll(required(original));
        if (!missing.isEmpty()) {
            throw refusal(
                    undo.name(),
                    "requires " + missing + ", which a call of '" + original.name()
                            + "' need not have. Make that optional.");
        }
        if (!undo.effect().hidden() && !isLinkable(undo, original)) {
            throw refusal(
                    undo.name(),
                    "must take all the operation keys or all the subjects of '" + original.name()
                            + "', or a model could not say which operation to undo. Declare and take them, or add withHidden().");
        }
    }

    private static void checkArgument(ToolParameter argument, ToolDefinition undo, ToolDefinition original) {
        Optional<ToolParameter> same = parametersOf(original, Source.ARGUMENT)
                .filter(each -> each.name().equals(argument.name()))
                .findFirst();
        if (same.isPresent() && !isSame(same.get().type(), argument.type())) {
            throw refusal(
                    undo.name(),
                    "must take '" + argument.name() + "' as a "
                            + same.get().type().getTypeName() + ", as '" + original.name() + "' does.");
        }
        if (same.isPresent() && same.get().sensitive()) {
            throw refusal(
                    undo.name(),
                    "takes the sensitive '" + argument.name() + "', which is erased once '" + original.name()
                            + "' has settled. Take its result, or another argument.");
        }
    }

    private static boolean isLinkable(ToolDefinition undo, ToolDefinition original) {
        List<String> keys = original.parameters().stream()
                .filter(ToolParameter::operationKey)
                .map(ToolParameter::name)
                .toList();
        return Stream.of(keys, original.effect().subjects())
                .anyMatch(paths -> !paths.isEmpty() && paths.stream().allMatch(path -> takes(undo, path)));
    }

    private static boolean takes(ToolDefinition undo, String path) {
        return takesAll(undo)
                || parametersOf(undo, Source.ARGUMENT).anyMatch(each -> (path + ".").startsWith(each.name() + "."));
    }

    private static boolean takesAll(ToolDefinition tool) {
        return parametersOf(tool, Source.ALL_ARGUMENTS).findAny().isPresent();
    }

    private static Set<String> required(ToolDefinition tool) {
        try {
            Set<String> names = new HashSet<>();
            Json.read(tool.schema()).path("required").forEach(name -> names.add(name.asText()));
            return names;
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("The binder has read this schema already", e);
        }
    }

    private static Stream<ToolParameter> parametersOf(ToolDefinition tool, Source source) {
        return tool.parameters().stream().filter(parameter -> parameter.source() == source);
    }

    private static boolean isSame(Type one, Type other) {
        return normal(one).equals(normal(other));
    }

    private static Type normal(Type type) {
        return TypeFactory.defaultInstance().constructType(type instanceof Class<?> raw ? Primitives.boxed(raw) : type);
    }
}
