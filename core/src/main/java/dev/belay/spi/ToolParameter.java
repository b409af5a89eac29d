package dev.belay.spi;

import dev.belay.Attempt;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Sensitive;
import java.lang.reflect.Type;

/**
 * One parameter of a tool method. Immutable.
 *
 * @param name the property that the model sends it as
 * @param type its full generic type
 * @param source where its value comes from
 * @param operationKey whether it is marked {@link OperationKey}
 * @param sensitive whether it is marked {@link Sensitive}
 */
public record ToolParameter(String name, Type type, Source source, boolean operationKey, boolean sensitive) {
    /** Where a parameter's value comes from. A later release may add constants. */
    public enum Source {
        /** One property of the arguments. The schema says whether it is required. */
        ARGUMENT,
        /** The whole arguments object as a {@code JsonNode}, for a tool that has no Java signature. */
        ALL_ARGUMENTS,
        /** The {@link Attempt}. Its slot in the values stays null; the invoker is handed it apart. */
        ATTEMPT,
        /** The chat memory's id. */
        MEMORY_ID,
        /** The framework's parameters of this invocation. Reads only. */
        INVOCATION_PARAMETERS,
        /** The {@code java.sql.Connection} of a transactional tool's transaction. */
        CONNECTION,
        /** For an undo, the stored result of the operation that it reverses. */
        UNDONE_RESULT
    }

    /** A parameter that the model sends under this name. */
    public static ToolParameter argument(String name, Type type) {
        return of(name, type, Source.ARGUMENT);
    }

    /** A parameter from any source, neither a key nor sensitive. */
    public static ToolParameter of(String name, Type type, Source source) {
        return new ToolParameter(name, type, source, false, false);
    }

    public ToolParameter asOperationKey() {
        return new ToolParameter(name, type, source, true, sensitive);
    }

    public ToolParameter asSensitive() {
        return new ToolParameter(name, type, source, operationKey, true);
    }
}
