package dev.belay.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Pending;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.belay.annotations.Undoes;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import org.sqlite.SQLiteDataSource;

/** Spring AI scans these methods too, and knows nothing of a {@code Connection}, an undo's result or {@code Pending}. */
class ActionKindsTest {
    static class Shop {
        @Tool(description = "Reserve an article")
        @SideEffect(transactional = true)
        String reserve(@Subject String sku, Connection connection) throws SQLException {
            log(connection, "reserved " + sku);
            return "R-1";
        }

        @Tool(description = "Release an article")
        @Undoes("reserve")
        @SideEffect(transactional = true)
        void release(String sku, String reservation, @ToolParam(required = false) String why, Connection connection)
                throws SQLException {
            log(connection, "released " + reservation + " as " + why);
        }

        @Tool(description = "Order more", returnDirect = true)
        @SideEffect
        Pending<String> restock() {
            return Pending.of("order-1", Duration.ofDays(1));
        }

        private static void log(Connection connection, String line) throws SQLException {
            try (PreparedStatement insert = connection.prepareStatement("insert into log values (?)")) {
                insert.setString(1, line);
                insert.executeUpdate();
            }
        }
    }

    @Test
    void aModelReservesUndoesAndStartsWhatFinishesLater(@TempDir Path directory) throws SQLException {
        SQLiteDataSource database = new SQLiteDataSource();
        database.setUrl("jdbc:sqlite:" + directory.resolve("shop.db"));
        Shop shop = new Shop();
        try (Connection connection = database.getConnection();
                Statement sql = connection.createStatement();
                Provider provider = new Provider();
                Belay belay = Belay.builder()
                        .ledger(directory.resolve("belay.db"))
                        .transactions(database)
                        .tools(shop)
                        .build()) {
            sql.execute("create table log (line text)");
            provider.calls("reserve", "{'sku':'S-1'}")
                    .calls("release", "{'sku':'S-1','why':'damaged'}")
                    .calls("restock", "{}")
                    .says("More has arrived.");

            String answer = ChatClient.create(provider.openAi(0))
                    .prompt("Get S-1")
                    .advisors(BelayAdvisor.of(belay))
                    .tools(shop)
                    .call()
                    .content();

            assertThat(answer).startsWith("More has arrived.").contains("undone", "not finished");
            try (ResultSet lines = sql.executeQuery("select group_concat(line, ', ') from log")) {
                assertThat(lines.getString(1)).isEqualTo("reserved S-1, released R-1 as damaged");
            }
        }
    }
}
