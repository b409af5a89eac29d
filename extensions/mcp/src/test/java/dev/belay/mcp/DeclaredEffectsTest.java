package dev.belay.mcp;

import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Caller;
import dev.belay.Confirmations;
import dev.belay.Effect;
import dev.belay.Reconciliation;
import dev.belay.spi.ToolEffect;
import dev.belay.testkit.Fault;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What a {@link ToolEffect} says, and what Belay assumes without one, for a server's tools. */
class DeclaredEffectsTest extends ConnectedToShop {
    private static final String TOASTER = "{\"returnId\":\"R2\",\"amount\":25}";

    private void refundIs(ToolEffect effect) {
        server.offer(tool("refund"), request -> text("pay_1"));
        kit.tools(McpTools.of(shop).declare("refund", effect).build());
    }

    private void tellTheUserOfADoubtAboutTheKettle() {
        kit.inject("shop_refund", Fault.timeoutAfterCommit());
        kit.model().calls("shop_refund", KETTLE).says("I am not sure.");
        kit.chat("Please refund R1.");
    }

    @Test
    void inLaterTasksADoubtHoldsBackOnlyItsOwnTool() {
        server.offer(tool("comment"), request -> text("noted"));
        refundIs(ToolEffect.sideEffect());
        tellTheUserOfADoubtAboutTheKettle();

        assertThat(kit.call("shop_comment", KETTLE).status()).isEqualTo(SUCCEEDED);
        assertThat(kit.call("shop_refund", TOASTER).status()).isEqualTo(BLOCKED);
        assertThat(server.calls).extracting(call -> call.name()).containsExactly("refund", "comment");
    }

    @Test
    void aDeclaredDependencyHoldsBackAllItsTools() {
        ToolEffect pays = ToolEffect.sideEffect().withDependency("payments");
        server.offer(tool("refund"), request -> text("pay_1"));
        server.offer(tool("credit"), request -> text("pay_2"));
        kit.tools(McpTools.of(shop)
                .declare("refund", pays)
                .declare("credit", pays)
                .build());
        tellTheUserOfADoubtAboutTheKettle();

        assertThat(kit.call("shop_credit", KETTLE).status()).isEqualTo(BLOCKED);
        assertThat(server.calls).hasSize(1);
    }

    @Test
    void aDoubtDoesNotHoldBackAnotherSubject() {
        refundIs(ToolEffect.sideEffect().withSubjects("returnId"));
        tellTheUserOfADoubtAboutTheKettle();

        assertThat(kit.call("shop_refund", TOASTER).status()).isEqualTo(SUCCEEDED);
        assertThat(kit.call("shop_refund", KETTLE.replace("40", "41")).status()).isEqualTo(BLOCKED);
        assertThat(server.calls).hasSize(2);
    }

    @Test
    void anUndeclaredReadAfterAnEditNeverGivesTheOldContent() {
        AtomicReference<String> file = new AtomicReference<>("first draft");
        server.offer(tool("read", withProperty("{}")), request -> text(file.get()));
        server.offer(tool("edit", withProperty("{}")), request -> {
            file.set("second draft");
            return text("edited");
        });
        kit.tools(McpTools.of(shop).build());
        kit.model()
                .calls("shop_read", "{}")
                .calls("shop_edit", "{}")
                .calls("shop_read", "{}")
                .says("Done.");

        kit.chat("Edit the file, and show it to me.");

        String lastResult = kit.model().lastRequest().messages().stream()
                .filter(ToolExecutionResultMessage.class::isInstance)
                .map(message -> ((ToolExecutionResultMessage) message).text())
                .reduce((earlier, later) -> later)
                .orElseThrow();
        assertThat(lastResult).doesNotContain("first draft").contains("repeat_operation");
    }

    @Test
    void equalCallsOfARepeatableToolAreSeparateActions() {
        refundIs(ToolEffect.sideEffect().withRepeatable());
        for (int i = 0; i < 4; i++) {
            kit.model().calls("shop_refund", KETTLE);
        }
        kit.model().says("Done.");

        kit.chat("Refund all four.");

        assertThat(server.calls).hasSize(4);
    }

    @Test
    void theUserIsAskedInTheLabelsWordsBeforeTheServerIsCalled() {
        Caller user = Caller.conversation("c-1");
        kit.onBehalfOf(user);
        refundIs(ToolEffect.sideEffect().withConfirm().withLabel("Refund {amount} for {returnId}"));
        kit.model().calls("shop_refund", KETTLE).says("Shall I?");

        assertThat(kit.chat("Please refund R1.")).contains("Refund 40 for R1");
        assertThat(server.calls).isEmpty();
        Confirmations open = kit.belay().confirmations(user);
        open.accept(open.list().get(0).id());
        assertThat(server.calls).hasSize(1);
    }

    @Test
    void aLookUpThatFindsNothingIsFinalAfterTheDeclaredTime() {
        server.offer(tool("refund"), request -> text("pay_1"));
        kit.tools(McpTools.of(shop)
                .declare(
                        "refund",
                        ToolEffect.sideEffect().withFinalAfter(Duration.ofMinutes(2)),
                        (arguments, attempt) -> Reconciliation.notSeenYet())
                .build());
        kit.inject("shop_refund", Fault.timeoutBeforeCommit());
        String id = kit.call("shop_refund", KETTLE).operationId().orElseThrow();

        kit.recoverAfter(Duration.ofMinutes(10));

        assertThat(kit.belay().operations().get(id).orElseThrow().effect()).isNotEqualTo(Effect.UNKNOWN);
        assertThat(server.calls).hasSizeLessThan(2);
    }
}
