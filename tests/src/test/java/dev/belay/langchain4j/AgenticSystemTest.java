package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Caller;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agentic.Agent;
import dev.langchain4j.agentic.AgenticServices;
import dev.langchain4j.agentic.UntypedAgent;
import dev.langchain4j.agentic.scope.ResultWithAgenticScope;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.V;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Guarded services as the agents of a {@code langchain4j-agentic} system. */
public class AgenticSystemTest extends Fixture {
    private static final Caller ANN = Caller.conversation("c-1").withPrincipal("ann");
    private static final String A1 = "{\"orderId\":\"A1\",\"amount\":40.00,\"pin\":\"7319\"}";

    private final ChatConfirmationTest.Refunds refunds = new ChatConfirmationTest.Refunds();
    private final ScriptedModel second = new ScriptedModel();

    public interface Clerk {
        @Agent(value = "Handles bills", outputKey = "draft")
        String handle(@UserMessage @V("request") String request);
    }

    public interface Editor {
        @Agent(outputKey = "answer")
        String edit(@UserMessage @V("draft") String draft);
    }

    public interface Auditor {
        @Agent(outputKey = "answer")
        String audit(@UserMessage @V("request") String request);
    }

    public interface Desk {
        String ask(@MemoryId Caller caller, @V("request") String request);
    }

    public interface ScopedDesk {
        ResultWithAgenticScope<String> ask(@MemoryId String id, @V("request") String request);
    }

    public interface CountingDesk {
        Integer ask(@V("request") String request);
    }

    public interface StreamingDesk {
        TokenStream ask(@V("request") String request);
    }

    @BeforeEach
    void openWithRefunds() {
        open(builder -> builder.tools(refunds));
    }

    @Test
    void theNoticeReachesTheUserPastAnAgentThatKnowsNothingOfIt() {
        model.calls("refund", B1).says("Refunded.");
        second.says("All done!");
        Editor editor = editor();

        Clerk clerk =
                BelayAiServices.builder(Clerk.class, belay).chatModel(model).build();
        Desk sequence = AgenticServices.sequenceBuilder(Desk.class)
                .subAgents(clerk, editor)
                .outputKey("answer")
                .build();
        Desk desk = BelayAiServices.builder(Desk.class, belay).wrap(sequence);

        assertThat(desk.ask(ANN, "Refund B1")).startsWith("All done!\n\n").containsOnlyOnce("- Refund:");
        assertThat(shop.runs).isEmpty();
        assertThat(belay.operations().list(OperationState.AWAITING_APPROVAL))
                .extracting(Operation::caller)
                .containsExactly(ANN);
    }

    @Test
    void twoAgentsThatAskForOnePaymentMakeOne() {
        model.calls("pay", B1).says("Paid.");
        second.calls("pay", B1).says("It is paid.");

        assertThat(sequence(clerk(), auditor()).ask(ANN, "Pay B1")).containsOnlyOnce("- Pay: done");

        assertThat(shop.runs).containsExactly("B1");
        assertThat(reports)
                .singleElement()
                .satisfies(report -> assertThat(report.entries()).hasSize(1));
    }

    @Test
    void aSecondAgentCannotRewordThePaymentButMayDoSomethingElse() {
        model.calls("pay", B1).says("Paid.");
        second.calls("pay", "{\"bill\":\"bill B1\"}").says("Hm.");
        sequence(clerk(), auditor()).ask(ANN, "Pay B1");
        assertThat(shop.runs).containsExactly("B1");

        model.calls("pay", "{\"bill\":\"B2\"}").says("Paid.");
        second.calls("clear", "{\"cart\":\"C1\"}").says("Cleared.");
        sequence(clerk(), auditor()).ask(Caller.conversation("c-2"), "Pay B2");
        assertThat(shop.runs).containsExactly("B1", "B2", "C1");
    }

    @Test
    void agentsOnOtherThreadsShareTheConversationEvenIfItHasNoName() {
        model.calls("refund", B1).says("Refunded.");
        second.calls("refund", B1).says("Refunded too.");
        UntypedAgent both = wrap(
                UntypedAgent.class,
                AgenticServices.parallelBuilder()
                        .subAgents(clerk(), auditor())
                        .outputKey("answer")
                        .build());

        assertThat((String) both.invoke(Map.of("request", "Refund B1"))).startsWith("Refunded too.\n\n");
        assertThat(belay.operations().list(OperationState.AWAITING_APPROVAL)).hasSize(1);
    }

    @Test
    void anAgentsOwnWordsNeedNoNoticeAndTheNextTurnMayPayAgain() {
        model.calls("pay", B1).says("Paid.").calls("pay", "{\"bill\":\"B2\"}").says("Paid that too.");
        ScopedDesk desk = wrap(
                ScopedDesk.class,
                AgenticServices.sequenceBuilder(ScopedDesk.class)
                        .subAgents(clerk())
                        .outputKey("draft")
                        .build());

        assertThat(desk.ask("c-1", "Pay B1").result()).isEqualTo("Paid.");
        ResultWithAgenticScope<String> next = desk.ask("c-1", "Pay B2");

        assertThat(next.result()).isEqualTo("Paid that too.");
        assertThat(next.agenticScope().contextAsConversation("handle")).contains("Pay B2", "Paid that too.");
        assertThat(shop.runs).containsExactly("B1", "B2");
        assertThat(reports).allMatch(report -> report.caller().equals(Caller.conversation("c-1")));
    }

    @Test
    void aPaymentStaysUnreportedIfALaterAgentFails() {
        model.calls("pay", B1)
                .says("Paid.")
                .calls("pay", "{\"bill\":\"bill B1\"}")
                .says("Hm.");
        second.fails(new IllegalStateException("down")).says("Sorry.");
        Desk desk = sequence(clerk(), editor());

        assertThatThrownBy(() -> desk.ask(ANN, "Pay B1"))
                .isInstanceOfSatisfying(
                        TaskFailedException.class,
                        failure -> assertThat(failure.report().entries()).hasSize(1));
        desk.ask(ANN, "Pay B1, I said");

        assertThat(shop.runs).containsExactly("B1");
    }

    @Test
    void theUsersYesConfirmsAndTheyHearWhatCameOfIt() {
        model.calls("refundOrder", A1).says("Asked.").says("Fine.");
        second.says("One moment.").says("Goodbye.");
        Desk desk = sequence(clerk(), editor());

        assertThat(desk.ask(ANN, "Refund A1")).startsWith("One moment.\n\nPlease confirm: Refund 40.00 for order A1");
        assertThat(refunds.paid).isEmpty();

        assertThat(desk.ask(ANN, "yes")).contains("- Refund 40.00 for order A1: done");
        assertThat(refunds.paid).containsExactly("A1 40.00");
    }

    @Test
    void aSupervisorsYesConfirmsNothing() {
        model.calls("refundOrder", A1).says("Asked.").says("Hm.").says("Hm.");
        second.says(delegate("Refund A1")).says(delegate("yes")).says(done());
        second.says(delegate("yes")).says(done());
        Desk desk = wrap(
                Desk.class,
                AgenticServices.supervisorBuilder(Desk.class)
                        .chatModel(second)
                        .subAgents(clerk())
                        .build());

        assertThat(desk.ask(ANN, "Refund A1")).containsOnlyOnce("Please confirm");
        desk.ask(ANN, "What would that cost?");

        assertThat(model.requests()).hasSize(4);
        assertThat(refunds.paid).isEmpty();
        assertThat(belay.confirmations(ANN).list()).hasSize(1);
    }

    @Test
    void anAnswerThatIsNotTextCannotHideWhatWasNotDone() {
        model.calls("refund", B1).says("Refunded.");
        CountingDesk desk = BelayAiServices.builder(CountingDesk.class, belay)
                .wrap(AgenticServices.sequenceBuilder(CountingDesk.class)
                        .subAgents(clerk())
                        .output(scope -> 1)
                        .build());

        assertThatThrownBy(() -> desk.ask("Refund B1")).isInstanceOf(TaskFailedException.class);
    }

    @Test
    void whatCouldNotKeepTheGuaranteesIsRefused() {
        Desk bare =
                AgenticServices.sequenceBuilder(Desk.class).subAgents(clerk()).build();
        assertThatThrownBy(() -> bare.ask(ANN, "Pay B1")).rootCause().hasMessageContaining("wrap(system)");

        Clerk stranger = BelayAiServices.builder(Clerk.class, belay)
                .chatModel(model)
                .caller(() -> Caller.conversation("other"))
                .build();
        assertThatThrownBy(() -> sequence(stranger).ask(ANN, "Pay B1"))
                .rootCause()
                .hasMessageContaining("another Caller");

        assertThatThrownBy(() -> wrap(
                        StreamingDesk.class,
                        AgenticServices.sequenceBuilder(StreamingDesk.class)
                                .subAgents(clerk())
                                .build()))
                .hasMessageContaining("stream");
        assertThatThrownBy(() -> AgenticServices.sequenceBuilder()
                        .subAgents(clerk())
                        .compensateOnError(true)
                        .build())
                .hasStackTraceContaining("cannot undo Belay's operations");
        assertThatThrownBy(() -> wrap(Clerk.class, clerk())).hasMessageContaining("single agent");
        assertThat(model.requests()).isEmpty();
    }

    private static String delegate(String request) {
        return "{\"agentName\":\"handle$0\",\"arguments\":{\"request\":\"" + request + "\"}}";
    }

    private static String done() {
        return "{\"agentName\":\"done\",\"arguments\":{\"response\":\"Done.\"}}";
    }

    private Clerk clerk() {
        return BelayAiServices.builder(Clerk.class, belay).chatModel(model).build();
    }

    private Auditor auditor() {
        return BelayAiServices.builder(Auditor.class, belay).chatModel(second).build();
    }

    private Editor editor() {
        return AgenticServices.agentBuilder(Editor.class).chatModel(second).build();
    }

    private Desk sequence(Object... agents) {
        return wrap(
                Desk.class,
                AgenticServices.sequenceBuilder(Desk.class)
                        .subAgents(agents)
                        .outputKey("answer")
                        .build());
    }

    private <T> T wrap(Class<T> type, T system) {
        return BelayAiServices.builder(type, belay).onReport(reports::add).wrap(system);
    }
}
