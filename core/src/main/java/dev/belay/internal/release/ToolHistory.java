package dev.belay.internal.release;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.LedgerException;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.Intent;
import dev.belay.internal.operation.StoredOperation;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger knows of the side effects that have used it. It is one document, so a release is recorded whole or not at
 * all. The components' names are part of the ledger's format.
 *
 * @param current newest first, the versions whose operations every release must recognise
 * @param superseded newest first, those that were retired, or had no operation to hide when another took their place
 * @param undeclared the tools of an upgraded ledger that no worker has declared since
 * @param deployments which tools each application last started with
 */
record ToolHistory(
        List<ToolVersion> current,
        List<ToolVersion> superseded,
        List<Undeclared> undeclared,
        List<Deployment> deployments) {
    static final String NAME = "tools";

    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** All that an operation says about the version that recorded it. */
    record Origin(String tool, String signature, boolean keyed) {
        static Origin of(StoredOperation operation) {
            Intent intent = operation.intent();
            return new Origin(intent.tool(), intent.signature(), intent.key() != null);
        }

        static Origin of(ToolVersion version) {
            return new Origin(version.storedName(), version.signature(), version.isKeyed());
        }
    }

    /** A tool that is known only by its latest operation, and the names of that one's arguments. */
    record Undeclared(Origin origin, List<String> arguments) {}

    /** Side effects that started together, by their stored names. */
    record Deployment(String application, List<String> tools) {}

    static @Nullable String textIn(Ledger ledger) {
        return ledger.definitions().get(NAME);
    }

    static ToolHistory parse(@Nullable String text) {
        try {
            return text == null
                    ? new ToolHistory(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>())
                    : JSON.readValue(text, ToolHistory.class);
        } catch (JsonProcessingException e) {
            throw new LedgerException(
                    "The ledger's record of its tools is damaged, so earlier calls might not be recognised. Restore the"
                            + " table belay_definitions from a backup.",
                    e);
        }
    }

    String text() {
        try {
            return JSON.writeValueAsString(this);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    Stream<ToolVersion> versions() {
        return Stream.concat(current.stream(), superseded.stream());
    }
}
