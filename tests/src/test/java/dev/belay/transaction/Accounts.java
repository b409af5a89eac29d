package dev.belay.transaction;

import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** The manual's example. Nothing in its table stops a duplicate. */
class Accounts {
    @Tool("Credit an account")
    @SideEffect(transactional = true)
    String credit(@OperationKey String reference, Connection connection) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("insert into credits values (?)")) {
            insert.setString(1, reference);
            insert.executeUpdate();
        }
        return "Credited " + reference;
    }
}
