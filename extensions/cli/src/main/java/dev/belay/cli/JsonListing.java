package dev.belay.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.belay.Operation;
import java.time.Instant;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints operations as a JSON array, one to a line, in printable ASCII alone: exact for a program, inert on a terminal. */
final class JsonListing {
    private static final Pattern UNPRINTABLE = Pattern.compile("[^ -~]");

    private final Terminal out;

    /** Held back until it is known whether a comma follows. */
    private @Nullable String last;

    JsonListing(Terminal out) {
        this.out = out;
    }

    void add(Operation operation) {
        out.line(last == null ? "[" : last + ",");
        // Compact JSON has such characters only inside strings, where an escape means the same.
        last = UNPRINTABLE
                .matcher(tree(operation).toString())
                .replaceAll(found -> found.group()
                        .chars()
                        .mapToObj(unit -> "\\\\u" + HexFormat.of().toHexDigits((char) unit))
                        .collect(Collectors.joining()));
    }

    void end() {
        if (last != null) {
            out.line(last);
        }
        out.line(last == null ? "[]" : "]");
    }

    private static ObjectNode tree(Operation operation) {
        ObjectNode node = JsonNodeFactory.instance
                .objectNode()
                .put("id", operation.id())
                .put("reference", operation.reference())
                .put("label", operation.label())
                .put("tool", operation.tool())
                .put("state", operation.state().name())
                .put("effect", operation.effect().name())
                .put("key", operation.key().orElse(null))
                .put("tenant", operation.caller().tenant().orElse(null))
                .put("principal", operation.caller().principal().orElse(null))
                .put("conversation", operation.caller().conversationId())
                .put("owner", operation.owner())
                .put("attempts", operation.attempts())
                .put("failureClass", operation.failureClass().map(Enum::name).orElse(null))
                .put("approvedBy", operation.approvedBy().orElse(null))
                .put("approvalsNeeded", operation.approvalsNeeded())
                .put("awaitsConfirmation", operation.awaitsConfirmation())
                .put("replacedBy", operation.replacedBy().orElse(null))
                .put("undoes", operation.undoes().orElse(null))
                .put("undoneBy", operation.undoneBy().orElse(null))
                .put("workerRequested", operation.workerRequested())
                .put("createdAt", operation.createdAt().toString())
                .put("since", operation.since().toString())
                .put("expiresAt", operation.expiresAt().map(Instant::toString).orElse(null))
                .put("message", operation.message().orElse(null));
        operation.approvals().forEach(node.putArray("approvals")::add);
        // As stored, so that no number is rounded on the way.
        node.putRawValue("arguments", new RawValue(operation.arguments().orElse("null")));
        node.putRawValue("output", new RawValue(operation.output().orElse("null")));
        return node;
    }
}
