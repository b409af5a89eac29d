package dev.belay.internal.arguments;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.belay.Caller;
import dev.belay.internal.Primitives;
import dev.belay.internal.arguments.json.Json;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A parameter that takes the chat memory's id, which a side effect needs again when it runs from the ledger. */
final class MemoryIdParameter {
    /** What a parameter of a wider type, such as Object, can be restored as. The ledger never names a class. */
    private static final Map<String, Class<?>> KINDS = Stream.of(
                    String.class, Integer.class, Long.class, UUID.class, Caller.class)
            .collect(Collectors.toUnmodifiableMap(Class::getSimpleName, kind -> kind));

    private final ObjectMapper mapper;
    private final JavaType type;
    private final Class<?> boxed;
    private final boolean textIfUnknown;

    /** With {@code textIfUnknown}, an id of any other kind is passed as its text: no signature could name its class. */
    MemoryIdParameter(ObjectMapper mapper, JavaType type, boolean textIfUnknown) {
        this.textIfUnknown = textIfUnknown;
        this.mapper = mapper;
        this.type = type;
        this.boxed = Primitives.boxed(type.getRawClass());
    }

    /** The id as the parameter's type. A direct call has only the conversation id, which is text. */
    Object convert(Object id) throws InvalidValue {
        if (textIfUnknown && boxed == Object.class && !KINDS.containsValue(id.getClass())) {
            return id.toString();
        }
        try {
            return boxed.isInstance(id) ? id : Objects.requireNonNull(mapper.convertValue(id, type));
        } catch (RuntimeException e) {
            throw new InvalidValue(
                    "The tool cannot be used here: this conversation's id is not a " + boxed.getSimpleName() + ".", e);
        }
    }

    /** Appends the id and its kind to a stored call. */
    void store(Object id, ArrayNode stored) throws InvalidValue, IOException {
        String kind = id.getClass().getSimpleName();
        JsonNode value = id instanceof Caller caller ? write(caller) : mapper.valueToTree(id);
        stored.add(value).add(KINDS.get(kind) == id.getClass() ? kind : "");
        if (restore(stored).getClass() != id.getClass()) {
            throw new InvalidValue(
                    "The tool cannot be used here: its memory id cannot be stored, unless the parameter is declared as a "
                            + kind + ".",
                    null);
        }
    }

    Object restore(JsonNode stored) throws IOException {
        Class<?> kind = KINDS.get(stored.path(2).asText());
        JsonNode id = stored.path(1);
        if (kind == Caller.class) {
            return readCaller(id);
        }
        return kind != null && boxed.isAssignableFrom(kind)
                ? mapper.treeToValue(id, kind)
                : mapper.treeToValue(id, type);
    }

    private static JsonNode write(Caller caller) {
        return Json.NODES
                .arrayNode()
                .add(caller.conversationId())
                .add(caller.tenant().orElse(null))
                .add(caller.principal().orElse(null));
    }

    private static Caller readCaller(JsonNode parts) {
        Caller caller = Caller.conversation(parts.path(0).asText());
        caller = parts.hasNonNull(1) ? caller.withTenant(parts.path(1).asText()) : caller;
        return parts.hasNonNull(2) ? caller.withPrincipal(parts.path(2).asText()) : caller;
    }
}
