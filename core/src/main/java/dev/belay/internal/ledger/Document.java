package dev.belay.internal.ledger;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.belay.LedgerException;
import dev.belay.internal.ledger.sql.Micros;
import dev.belay.internal.ledger.sql.StoredText;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Moment;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A flat JSON object in a column. A field that is null, false or zero is left out, so a new field needs no migration.
 * Reading a field removes it, which leaves those that only a later release knows. Not thread-safe.
 */
final class Document {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final ObjectNode fields;

    Document(String json) {
        try {
            fields = JSON.readValue(json, ObjectNode.class);
        } catch (JsonProcessingException e) {
            throw damaged(e);
        }
    }

    static LedgerException damaged(JsonProcessingException cause) {
        return new LedgerException("An operation in the ledger is damaged. Restore it from a backup.", cause);
    }

    @Nullable
    String textOrNull(String name) {
        String stored = take(name).textValue();
        return stored == null ? null : StoredText.decode(stored);
    }

    String text(String name) {
        return Objects.requireNonNullElse(textOrNull(name), "");
    }

    List<String> texts(String name) {
        return take(name)
                .valueStream()
                .map(each -> StoredText.decode(each.asText()))
                .toList();
    }

    long number(String name) {
        return take(name).asLong();
    }

    /** SQLite's migration writes 1 for true. */
    boolean flag(String name) {
        return take(name).asBoolean();
    }

    @Nullable
    Instant timeOrNull(String name) {
        return fields.has(name) ? time(name) : null;
    }

    Instant time(String name) {
        return Micros.toInstant(number(name));
    }

    /** A moment is two fields, such as {@code failedAt} and {@code failedClock}. */
    @Nullable
    Moment momentOrNull(String name) {
        ClockOffset clock = ClockOffset.read(textOrNull(name + "Clock"));
        return clock == null ? null : new Moment(time(name + "At"), clock);
    }

    /** The fields that have not been read, as JSON without the braces. */
    String rest() {
        String json = fields.isEmpty() ? "{}" : fields.toString();
        return json.substring(1, json.length() - 1);
    }

    private JsonNode take(String name) {
        return Objects.requireNonNullElse(fields.remove(name), MissingNode.getInstance());
    }

    /** Writes a document. */
    static final class Writer {
        private final StringBuilder json = new StringBuilder(256).append('{');

        /** Starts with the {@link Document#rest()} of the document that this one replaces. */
        Writer(String rest) {
            json.append(rest);
        }

        Writer text(String name, @Nullable Object value) {
            if (value != null) {
                JsonStringEncoder.getInstance()
                        .quoteAsString(
                                StoredText.encode(value.toString()), field(name).append('"'));
                json.append('"');
            }
            return this;
        }

        Writer texts(String name, List<String> values) {
            if (!values.isEmpty()) {
                ArrayNode array = JSON.createArrayNode();
                values.forEach(value -> array.add(StoredText.encode(value)));
                field(name).append(array);
            }
            return this;
        }

        Writer number(String name, long value) {
            if (value != 0) {
                field(name).append(value);
            }
            return this;
        }

        Writer flag(String name, boolean value) {
            if (value) {
                field(name).append(true);
            }
            return this;
        }

        Writer time(String name, @Nullable Instant value) {
            if (value != null) {
                field(name).append(Micros.of(value));
            }
            return this;
        }

        Writer moment(String name, @Nullable Moment value) {
            return value == null
                    ? this
                    : time(name + "At", value.wall()).text(name + "Clock", ClockOffset.write(value.offset()));
        }

        String end() {
            return json.append('}').toString();
        }

        private StringBuilder field(String name) {
            return json.append(json.length() == 1 ? "\"" : ",\"").append(name).append("\":");
        }
    }
}
