package dev.belay.rules;

import static dev.belay.rules.ShopTest.CALLER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Belay;
import dev.belay.Outcome.Status;
import dev.belay.internal.Hashes;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Operations of format 1 that the released fixtures lack: those whose stored arguments do not show their nulls. */
class FormatOneNullsTest {
    public static class Ticket {
        public String queue = "inbox";
    }

    private final List<Object> sent = new CopyOnWriteArrayList<>();
    private final Path file;

    FormatOneNullsTest(@TempDir Path directory) {
        file = directory.resolve("belay.db");
    }

    @Test
    void erasedArgumentsAreTakenToBeTheSame() {
        ToolParameter all = ToolParameter.of("all", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS)
                .asSensitive();
        ToolSet tools = taking(all, "{}");
        recordAsFormatOne(tools, "{\"id\":\"T1\",\"due\":null}", "{\"id\":\"T1\"}");

        assertThat(call(tools, "{\"id\":\"T1\",\"due\":null}")).isEqualTo(Status.ALREADY_DONE);
        assertThat(call(tools, "{\"id\":\"T1\",\"owner\":null}")).isEqualTo(Status.ALREADY_DONE);
        assertThat(call(tools, "{\"id\":\"T2\",\"due\":null}")).isEqualTo(Status.SUCCEEDED);
        assertThat(sent).hasSize(2);
    }

    @Test
    void aBeansNullThatWasDroppedStillFindsItsOperationButNoNewOne() {
        ToolSet tools = taking(
                ToolParameter.argument("x", Ticket.class), "{\"properties\":{\"x\":{\"properties\":{\"queue\":{}}}}}");
        String cleared = "{\"x\":{\"queue\":null}}";
        recordAsFormatOne(tools, "{\"x\":{}}", "{\"x\":{\"queue\":\"inbox\"}}");

        assertThat(call(tools, cleared)).isEqualTo(Status.ALREADY_DONE);
        assertThat(call(tools, "{\"x\":{\"queue\":\"other\"}}")).isEqualTo(Status.SUCCEEDED);
        assertThat(call(tools, "{\"x\":{}}")).isEqualTo(Status.SUCCEEDED);
        assertThat(call(tools, cleared)).isEqualTo(Status.SUCCEEDED);
        assertThat(call(tools, cleared)).isEqualTo(Status.ALREADY_DONE);
        assertThat(sent).hasSize(4);
    }

    @Test
    void aKeyWithANullStillHoldsWhateverTheOtherArgumentsAre() {
        ToolSet tools = () -> List.of(ToolDefinition.builder("update", ToolEffect.sideEffect())
                .parameter(ToolParameter.argument("key", JsonNode.class).asOperationKey())
                .parameter(ToolParameter.argument("amount", int.class))
                .calling((values, attempt) -> sent.add(values[0])));
        recordAsFormatOne(tools, "{\"amount\":1,\"key\":{\"a\":1,\"b\":null}}", "{\"amount\":1,\"key\":{\"a\":1}}");
        sql().update("UPDATE belay_operations SET key_hash = ?", Hashes.of("key", "acme", "update", "[{\"a\":1}]"));

        assertThat(call(tools, "{\"amount\":1,\"key\":{\"a\":1,\"b\":null}}")).isEqualTo(Status.ALREADY_DONE);
        assertThat(call(tools, "{\"amount\":2,\"key\":{\"a\":1,\"b\":null}}")).isEqualTo(Status.BLOCKED);
        assertThat(call(tools, "{\"amount\":1,\"key\":{\"a\":1,\"c\":null}}")).isEqualTo(Status.SUCCEEDED);
        assertThat(sent).hasSize(2);
    }

    private ToolSet taking(ToolParameter parameter, String schema) {
        return () -> List.of(ToolDefinition.builder("update", ToolEffect.sideEffect())
                .schema(schema)
                .parameter(parameter)
                .calling((values, attempt) -> sent.add(values[0])));
    }

    private void recordAsFormatOne(ToolSet tools, String arguments, String canonicalThen) {
        assertThat(call(tools, arguments)).isEqualTo(Status.SUCCEEDED);
        sql().update(
                        "UPDATE belay_operations SET intent = json_remove(intent, '$.reply'), fingerprint = ?",
                        Hashes.of("update", canonicalThen));
        sql().update("UPDATE belay_ledger SET had_format_1 = TRUE");
    }

    private JdbcTemplate sql() {
        return new JdbcTemplate(new DriverManagerDataSource("jdbc:sqlite:" + file));
    }

    private Status call(ToolSet tools, String arguments) {
        try (Belay belay = Belay.builder().ledger(file).tools(tools).build()) {
            return belay.run(CALLER, task -> task.call("update", arguments)).status();
        }
    }
}
