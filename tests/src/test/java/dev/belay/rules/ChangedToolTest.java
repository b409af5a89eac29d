package dev.belay.rules;

import static dev.belay.Effect.NOT_APPLIED;
import static dev.belay.Effect.UNKNOWN;
import static dev.belay.Outcome.Status.AWAITING_APPROVAL;
import static dev.belay.Outcome.Status.FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Attempt;
import dev.belay.Belay;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolMemoryId;
import jakarta.validation.constraints.Size;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operation outlives a release, and is held to the stricter of its tool's two declarations. */
class ChangedToolTest extends LedgerFileTest {
    /** The shop's tools in a later release, where only {@code ship} has a parameter that earlier operations did not store. */
    static class StricterShop {
        final List<String> requests = new CopyOnWriteArrayList<>();

        @Tool
        @SideEffect(approval = true)
        String pay(String id) {
            return serve(id);
        }

        @Tool
        @Idempotent(keyTtl = "1m")
        String charge(String id, Attempt attempt) {
            return serve(id);
        }

        @Tool
        @SideEffect
        String order(String id, Attempt attempt) {
            return serve(id);
        }

        @Tool
        @SideEffect(approval = true)
        String release(@Size(min = 5) String id, Attempt attempt) {
            return serve(id);
        }

        @Tool
        @SideEffect
        String ship(String id, @ToolMemoryId String conversation) {
            return serve(id);
        }

        private String serve(String id) {
            requests.add(id);
            return id;
        }
    }

    private final StricterShop stricter = new StricterShop();

    private Outcome turnAfterTheRelease(String tool) {
        try (Belay next = other().tools(stricter).build();
                Task task = next.task(CALLER)) {
            return task.call(tool, id("A"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"charge", "order"})
    void aDoubtIsNotReplayedOnAKeyThatTheToolNoLongerVouchesFor(String tool) {
        shop.next(Shop.LOSES_REPLY, Shop.THROTTLES, Shop.THROTTLES);
        Outcome doubt = turn(tool, id("A"));
        kit.clock().advance(Duration.ofMinutes(2));

        Outcome again = turnAfterTheRelease(tool);

        assertThat(again)
                .extracting(Outcome::operationId, Outcome::effect)
                .containsExactly(doubt.operationId(), UNKNOWN);
        assertThat(stricter.requests).isEmpty();
    }

    @Test
    void aDeferredOperationWaitsForTheApprovalThatItsToolNowNeeds() {
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES);
        Outcome deferred = turn("pay", id("A"));

        Outcome again = turnAfterTheRelease("pay");

        assertOutcome(again, AWAITING_APPROVAL, NOT_APPLIED);
        assertThat(again.operationId()).isEqualTo(deferred.operationId());
        assertThat(stricter.requests).isEmpty();
    }

    @Test
    void approvedArgumentsMustMeetTheConstraintsOfTheDay() {
        Outcome pending = turn("release", id("A"));
        try (Belay next = other().tools(stricter).build()) {
            assertOutcome(
                    next.operations().approve(idOf(pending), "ops-1"), FAILED, NOT_APPLIED, FailureClass.INVALID_INPUT);
        }
        assertThat(stricter.requests).isEmpty();
    }

    @Test
    void aDoubtStandsThoughItsToolHasOtherParameters() {
        shop.next(Shop.LOSES_REPLY);
        turn("ship", id("A"));

        assertOutcome(turnAfterTheRelease("ship"), Outcome.Status.NEEDS_REVIEW, UNKNOWN, FailureClass.UNSUPPORTED);
        assertThat(stricter.requests).isEmpty();
    }

    @Test
    void aDeferredOperationGivesWayToANewOneIfItsToolHasOtherParameters() {
        shop.next(Shop.THROTTLES, Shop.THROTTLES, Shop.THROTTLES);
        Outcome deferred = turn("ship", id("A"));

        assertThat(turnAfterTheRelease("ship").isDone()).isTrue();
        assertThat(operation(deferred).state()).isEqualTo(OperationState.FAILED);
        assertThat(stricter.requests).containsExactly("A");
    }
}
