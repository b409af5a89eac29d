package dev.belay.simulation;

import dev.belay.Attempt;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.Tool;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.List;

/** A transactional tool, which may hang, deadlock or throw after its insert. Nothing in its table stops a duplicate. */
class SimulatedAccounts {
    private final World world;
    private final Worker worker;

    SimulatedAccounts(World world, Worker worker) {
        this.world = world;
        this.worker = worker;
    }

    @Tool
    @SideEffect(transactional = true)
    String credit(@Subject String account, int action, int wording, Attempt attempt, Connection connection)
            throws SQLException {
        world.checkDispatch(CreditStory.request(attempt.idempotencyKey(), action), attempt.number());
        try (PreparedStatement insert =
                connection.prepareStatement("insert into credits (operation, action) values (?, ?)")) {
            insert.setString(1, attempt.idempotencyKey());
            insert.setInt(2, action);
            insert.executeUpdate();
        }
        if (world.misbehaves(6)) {
            world.trace("  the transaction hangs");
            world.time.advance(Duration.ofSeconds(world.oneOf(List.of(5, 40, 200))));
        }
        world.maybeInterleave(worker);
        if (world.misbehaves(8)) {
            throw new SQLTransactionRollbackException("Deadlock", "40001");
        }
        if (world.misbehaves(8)) {
            throw new IllegalStateException("The account is closed");
        }
        return "credited";
    }
}
