package dev.belay.internal.ledger;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.belay.HistoryEntry;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.internal.ledger.sql.Micros;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** An operation's history as lines of JSON, so that the statement that changes the row can append to it. */
final class HistoryColumn {
    private static final JsonFactory JSON = new JsonFactory();

    private HistoryColumn() {}

    static String write(List<HistoryEntry> entries) {
        StringWriter lines = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(lines).setRootValueSeparator(null)) {
            for (HistoryEntry entry : entries) {
                json.writeStartArray();
                json.writeNumber(Micros.of(entry.at()));
                json.writeString(entry.kind().name());
                json.writeString(entry.state().name());
                json.writeString(entry.actor().orElse(null));
                json.writeString(entry.detail());
                json.writeEndArray();
                json.writeRaw('\n');
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return lines.toString();
    }

    static List<HistoryEntry> read(String lines) {
        List<HistoryEntry> entries = new ArrayList<>();
        try (JsonParser json = JSON.createParser(lines)) {
            while (json.nextToken() != null) {
                entries.add(new HistoryEntry(
                        Micros.toInstant(json.nextLongValue(0)),
                        HistoryEntry.Kind.valueOf(json.nextTextValue()),
                        OperationState.valueOf(json.nextTextValue()),
                        Optional.ofNullable(json.nextTextValue()),
                        json.nextTextValue()));
                json.nextToken();
            }
        } catch (IOException e) {
            throw new LedgerException("An operation's history in the ledger is damaged. Restore it from a backup.", e);
        }
        return List.copyOf(entries);
    }
}
