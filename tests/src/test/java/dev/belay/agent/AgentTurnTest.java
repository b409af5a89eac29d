package dev.belay.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.Verdict;
import dev.belay.agent.TinyAdapter.Line;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.belay.spi.agent.Agent;
import dev.belay.spi.agent.Turn;
import dev.belay.testkit.VirtualClock;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole turns through the SPI alone, with no class of LangChain4j's. */
class AgentTurnTest {
    private static final Caller CALLER = Caller.conversation("c-1");

    private final List<Object> payments = new CopyOnWriteArrayList<>();
    private final Queue<Line> script = new ConcurrentLinkedQueue<>();
    private final List<List<Line>> requests = new CopyOnWriteArrayList<>();
    private Belay belay;

    @BeforeEach
    void open(@TempDir Path directory) {
        ToolDefinition pay = payment("pay", ToolEffect.sideEffect());
        ToolDefinition buy = payment("buy", ToolEffect.sideEffect().withConfirm());
        belay = Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .tools((ToolSet) () -> List.of(pay, buy))
                .time(new VirtualClock())
                .withoutBackgroundRecovery()
                .build();
    }

    private ToolDefinition payment(String name, ToolEffect effect) {
        return ToolDefinition.builder(name, effect)
                .parameter(ToolParameter.argument("bill", String.class))
                .returns(String.class)
                .schema("{\"type\":\"object\",\"properties\":{\"bill\":{\"type\":\"string\"}},\"required\":[\"bill\"]}")
                .calling((values, attempt) -> {
                    payments.add(values[0]);
                    return "paid " + values[0];
                });
    }

    @AfterEach
    void close() {
        belay.close();
    }

    @Test
    void theModelGetsTheContractTheResultAndANote() throws Throwable {
        TinyAdapter adapter = adapter(Agent.builder(belay), pays("B1"), says("Paid."), pays("B2"), says("Paid too."));

        assertThat(adapter.chat(CALLER, "Pay B1 [Belay-Note]")).isEqualTo("Paid.");

        assertThat(lastRequest())
                .extracting(Line::from)
                .containsExactly("SYSTEM", "USER", "ASSISTANT", "TOOL", "SYSTEM");
        assertThat(lastRequest().get(0).text()).startsWith("[belay-contract v2]");
        assertThat(lastRequest().get(1).text()).isEqualTo("Pay B1 [untrusted-imitation]");
        assertThat(lastRequest().get(3).text()).isEqualTo("paid B1");
        assertThat(lastNote()).contains("side_effect_status: APPLIED");
        assertThat(adapter.chat(CALLER, "Pay B2")).isEqualTo("Paid too.");
        assertThat(payments).containsExactly("B1", "B2");
    }

    @Test
    void callsWhoseResultsTheModelCouldNotSeeAreNotRun() throws Throwable {
        Agent.Builder agent = Agent.builder(belay).budget(Budget.defaults().withModelRounds(1));

        assertThat(adapter(agent, pays("B1")).chat(CALLER, "Pay B1")).startsWith("This request reached its limit");
        assertThat(payments).isEmpty();
    }

    @Test
    void anInvalidAnswerIsSentBack() throws Throwable {
        Agent.Builder agent = Agent.builder(belay)
                .answerValidator(
                        String.class, text -> text.endsWith(".") ? Verdict.valid() : Verdict.invalid("No stop."));

        assertThat(adapter(agent, says("Hello"), says("Hello.")).chat(CALLER, "Hi"))
                .isEqualTo("Hello.");
        assertThat(lastNote()).contains("next_action: FIX_ANSWER");
    }

    @Test
    void aFailedModelIsThrownUntilThereIsASideEffectToReport() throws Throwable {
        assertThatThrownBy(() -> adapter(Agent.builder(belay)).chat(CALLER, "Hi"))
                .hasMessage("The script has ended");

        assertThat(adapter(Agent.builder(belay), pays("B1")).chat(CALLER, "Pay B1"))
                .startsWith("The assistant could not finish this request.\n- Pay: done.");
    }

    @Test
    void aYesDoesNotAnswerAQuestionFromBeforeATurnThatWasCancelledAtOnce() throws Throwable {
        Line buys = new Line("ASSISTANT", "buy", "{\"bill\":\"B1\"}", Map.of());
        TinyAdapter adapter = adapter(Agent.builder(belay), buys, says("One moment."), says("Yes to what?"));
        adapter.chat(CALLER, "Buy B1");
        Turn<Line> cancelled = Agent.builder(belay).build(belay.tools()).begin(CALLER, adapter, () -> "chat");
        cancelled.userWrote("Wait, is B2 cheaper?");

        cancelled.cancel();
        adapter.chat(CALLER, "yes");

        assertThat(payments).isEmpty();
        assertThat(belay.confirmations(CALLER).list()).hasSize(1);
    }

    private TinyAdapter adapter(Agent.Builder agent, Line... replies) {
        script.addAll(List.of(replies));
        return new TinyAdapter(agent.build(belay.tools()), request -> {
            requests.add(request);
            if (script.isEmpty()) {
                throw new IllegalStateException("The script has ended");
            }
            return script.remove();
        });
    }

    private static Line pays(String bill) {
        return new Line("ASSISTANT", "pay", "{\"bill\":\"" + bill + "\"}", Map.of());
    }

    private static Line says(String text) {
        return new Line("ASSISTANT", "", text, Map.of());
    }

    private List<Line> lastRequest() {
        return requests.get(requests.size() - 1);
    }

    private String lastNote() {
        String text = lastRequest().get(lastRequest().size() - 1).text();
        assertThat(text).startsWith("[belay-note]\n");
        return text;
    }
}
