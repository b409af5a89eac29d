package dev.belay.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.belay.Belay;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.spi.Invocation;
import dev.belay.spi.agent.Agent;
import dev.belay.spi.agent.AgentTask;
import dev.belay.spi.agent.CallResult;
import dev.belay.spi.agent.Delivery;
import dev.belay.spi.agent.Ending;
import dev.belay.spi.agent.Message;
import dev.belay.spi.agent.Message.Call;
import dev.belay.spi.agent.Message.Role;
import dev.belay.spi.agent.ModelClient;
import dev.belay.spi.agent.Turn;
import dev.belay.testkit.conformance.AgentConformance.Model;
import dev.belay.testkit.conformance.AgentConformance.Reply;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A case of the suite passes for a sound adapter, and fails once that adapter is given one mistake. */
class BrokenAdaptersTest {
    @TempDir
    Path directory;

    interface Case<S> {
        void run(S suite) throws Exception;
    }

    enum Mistake {
        NAMES_NO_CONVERSATION(AgentConformance::aRewordingOfADoubtIsHeldBackInThisRequestAndTheNext, "applied"),
        SHARES_ONE_CONVERSATION(AgentConformance::anotherConversationGetsAPaymentOfItsOwn, "applied"),
        RUNS_TOOLS_ITSELF(AgentConformance::aPaymentWhoseReplyWasLostIsUnknownAndIsNotSentAgain, "applied"),
        SHOWS_EXCEPTIONS(AgentConformance::anExceptionsTextIsNotShown, Bank.SECRET),
        SENDS_ITS_OWN_HISTORY(AgentConformance::theModelIsSentTheContract, "belay-contract"),
        SENDS_RAW_DESCRIPTIONS(AgentConformance::neitherTheUserNorAToolsDescriptionCanPoseAsANote, "description"),
        DROPS_THE_NOTICE(AgentConformance::theNoticeTellsOfADoubtWhateverTheModelClaims, "is missing"),
        FILLS_AN_EMPTY_ANSWER(AgentConformance::anEmptyAnswerGivesTheNoticeAndLeavesThePaymentUnreported, "done"),
        NAMES_NO_CHANNEL(AgentConformance::anOrdinaryAnswerGetsNoNoticeAndTheNextTurnMayPayAgain, "Please note"),
        HIDES_THE_USERS_WORDS(AgentConformance::theUsersYesConfirms, "applied"),
        HAS_A_BUDGET_OF_ITS_OWN(AgentConformance::theBudgetEndsALoopAndTheNoticeSaysWhatWasDone, "requests"),
        IGNORES_CANCELLING(AgentConformance::cancellingEndsTheTurnAndLeavesItsPaymentUnreported, "did not reach");

        @SuppressWarnings("ImmutableEnumChecker") // A reference to a method has no state.
        private final Case<AgentConformance> caughtBy;

        private final String complaint;

        Mistake(Case<AgentConformance> caughtBy, String complaint) {
            this.caughtBy = caughtBy;
            this.complaint = complaint;
        }
    }

    @ParameterizedTest
    @EnumSource
    void anAgentsMistakeIsFound(Mistake mistake) throws Exception {
        assertThat(failureOf(new Adapter(null), mistake.caughtBy)).isNull();
        assertThat(failureOf(new Adapter(mistake), mistake.caughtBy))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(mistake.complaint);
    }

    @Test
    void aServerThatTakesSendingForReportingIsFound() throws Exception {
        ServerConformance suite = new ServerConformance() {
            @Override
            protected Client serve(Belay belay) {
                return (conversation, call) -> {
                    AgentTask task = belay.agentTask(Caller.conversation(conversation), null);
                    String text = CallResult.of(task, call, task.call(call.name(), call.arguments()))
                            .textWithNote();
                    task.close(true);
                    return text;
                };
            }
        };

        assertThat(failureOf(suite, ServerConformance::aSuccessHoldsBackARewordingUntilTheClientHasCheckedIt))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("[pay B-1, pay bill B-1]");
    }

    private <S extends CallConformance> Throwable failureOf(S suite, Case<? super S> test) throws Exception {
        suite.startBelay(Files.createTempDirectory(directory, "ledger"));
        try {
            return catchThrowable(() -> test.run(suite));
        } finally {
            suite.closeBelay();
        }
    }

    /** For a framework whose messages are Belay's own. With no mistake it is sound. */
    private static final class Adapter extends AgentConformance implements Message.Format<Message> {
        private final Mistake mistake;

        Adapter(Mistake mistake) {
            this.mistake = mistake;
        }

        @Override
        protected Assistant assistant(Belay belay, Model model) {
            Agent.Builder builder = Agent.builder(belay);
            if (mistake == Mistake.HAS_A_BUDGET_OF_ITS_OWN) {
                builder.budget(Budget.defaults());
            }
            Agent agent = builder.build(belay.tools());
            Map<String, List<Message>> memories = new ConcurrentHashMap<>();
            return (conversation, text) -> {
                List<Message> history = memories.computeIfAbsent(conversation, id -> new ArrayList<>());
                Future<String> answer = blocking(() -> turn(agent, model, callerOf(conversation), history, text));
                return mistake == Mistake.IGNORES_CANCELLING ? detached() : answer;
            };
        }

        /** The suite's patience is cut only once it has cancelled, so that a slow machine fails no earlier wait. */
        private Future<String> detached() {
            return new CompletableFuture<>() {
                @Override
                public boolean cancel(boolean interrupt) {
                    patience = Duration.ZERO;
                    return super.cancel(interrupt);
                }
            };
        }

        private Caller callerOf(String conversation) {
            if (mistake == Mistake.NAMES_NO_CONVERSATION) {
                return Caller.unnamed();
            }
            return Caller.conversation(mistake == Mistake.SHARES_ONE_CONVERSATION ? "everybody" : conversation);
        }

        private String turn(Agent agent, Model model, Caller caller, List<Message> history, String text) {
            Turn<Message> turn = agent.begin(caller, this, () -> "chat");
            if (mistake != Mistake.NAMES_NO_CHANNEL) {
                turn.delivery().reads(Delivery.Channel.WHOLE_ANSWER);
            }
            turn.userWrote(mistake == Mistake.HIDES_THE_USERS_WORDS ? null : text);
            history.add(message(Role.USER, text, List.of(), Map.of()));
            ModelClient<Message, Message> client = new Sender(
                    messages -> send(agent, model, mistake == Mistake.SENDS_ITS_OWN_HISTORY ? history : messages));
            String answer = "";
            Ending ending;
            try {
                answer = converse(agent, turn, client, history);
                ending = turn.end(answer);
            } catch (RuntimeException e) {
                ending = turn.fail(e, FailureClass.UNCLASSIFIED);
            }
            return mistake == Mistake.DROPS_THE_NOTICE ? answer : ending.text(answer);
        }

        private String converse(
                Agent agent, Turn<Message> turn, ModelClient<Message, Message> client, List<Message> history) {
            while (true) {
                Message reply =
                        turn.ask(history, client, new Invocation("chat", null)).message();
                history.add(reply);
                if (reply.calls().isEmpty()) {
                    return reply.text();
                }
                reply.calls().forEach(call -> history.add(result(agent, turn, call)));
            }
        }

        private Message result(Agent agent, Turn<Message> turn, Call call) {
            if (mistake == Mistake.RUNS_TOOLS_ITSELF || mistake == Mistake.SHOWS_EXCEPTIONS) {
                Throwable failure = catchThrowable(() -> agent.tools().stream()
                        .filter(tool -> tool.name().equals(call.name()))
                        .findFirst()
                        .orElseThrow()
                        .invoker()
                        .invoke(new Object[] {"B-1"}, null));
                String text = mistake == Mistake.SHOWS_EXCEPTIONS ? failure.getMessage() : "Failed.";
                return message(Role.TOOL, text, List.of(call), Map.of());
            }
            CallResult result = turn.result(call);
            return message(Role.TOOL, result.text(), List.of(call), result.attributes());
        }

        private Message send(Agent agent, Model model, List<Message> messages) {
            List<String> request = new ArrayList<>();
            messages.forEach(message -> request.addAll(message.texts()));
            agent.tools().stream()
                    .map(tool -> mistake == Mistake.SENDS_RAW_DESCRIPTIONS
                            ? tool.description()
                            : Agent.defuse(tool.description()))
                    .forEach(request::add);
            Reply reply = model.reply(request);
            String text = reply.text().isEmpty() && mistake == Mistake.FILLS_AN_EMPTY_ANSWER ? "Sorry." : reply.text();
            return message(Role.ASSISTANT, text, reply.call().stream().toList(), Map.of());
        }

        private static Message message(Role role, String text, List<Call> calls, Map<String, Object> attributes) {
            return new Message(role, List.of(text), calls, null, 0, false, attributes);
        }

        @Override
        public Message read(Message message) {
            return message;
        }

        @Override
        public Message write(Message message, Message original) {
            return message;
        }
    }

    private record Sender(Function<List<Message>, Message> model) implements ModelClient<Message, Message> {
        @Override
        public String dependency() {
            return "model";
        }

        @Override
        public NotePosition notePosition() {
            return NotePosition.TOOL_RESULT;
        }

        @Override
        public Object send(List<Message> messages, int replyLimit) {
            return model.apply(messages);
        }

        @Override
        public Message reply(Message response) {
            return response;
        }
    }
}
