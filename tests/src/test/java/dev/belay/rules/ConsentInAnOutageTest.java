package dev.belay.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Approver;
import dev.belay.Outcome;
import dev.belay.spi.agent.AgentTask;
import dev.belay.spi.agent.AgentTask.UserAnswer;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An approver or a ledger that is down for a moment must not stand in for anyone's agreement. */
class ConsentInAnOutageTest extends LedgerFileTest {
    private final AtomicBoolean approverIsDown = new AtomicBoolean(true);

    @BeforeEach
    void askForTwoPeople() {
        kit.tools(new Orders(shop))
                .configure(builder -> builder.approver(request -> {
                    if (approverIsDown.get()) {
                        throw new IllegalStateException();
                    }
                    return Approver.Answer.leaveToPeople(2);
                }));
    }

    @Test
    void anApproverThatStaysDownDoesNotLetTheRequesterApprove() {
        Outcome asked = turn("repay", amount("A1", 50));

        operations().approve(idOf(asked), CALLER.principal().orElseThrow());

        assertThat(shop.requests).isEmpty();
    }

    @Test
    void aRequestThatIsOpenedAgainStillNeedsItsTwoPeople() {
        Outcome asked = turn("repay", amount("A1", 50));
        operations().decline(idOf(asked), "ops-1");
        approverIsDown.set(false);
        operations().retry(idOf(asked), "ops-1");

        operations().approve(idOf(asked), "ops-1");
        assertThat(shop.requests).isEmpty();
        operations().approve(idOf(asked), "ops-2");
        assertThat(shop.books).containsExactly("repay A1 50");
    }

    @ParameterizedTest
    @EnumSource(names = {"NO", "OTHER"})
    void aMessageThatCouldNotBeRecordedStillUsesUpTheQuestion(UserAnswer message) throws SQLException {
        AgentTask asking = kit.belay().agentTask(CALLER, null);
        asking.questionsDelivered(Set.of(idOf(asking.call("buy", amount("A1", 5)))));
        asking.close(true);
        AgentTask next = kit.belay().agentTask(CALLER, null);
        refuse("UPDATE");
        next.answerQuestion(message);
        acceptWrites();
        next.close(true);

        try (AgentTask later = kit.belay().agentTask(CALLER, null)) {
            later.answerQuestion(UserAnswer.YES);
        }

        assertThat(shop.requests).isEmpty();
    }
}
