package example;

import dev.belay.Belay;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.langchain4j.BelayAiServices;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agentic.Agent;
import dev.langchain4j.agentic.AgenticServices;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.V;
import java.nio.file.Path;

/** Two agents ask for the same refund, which needs approval, and each claims that it is done. */
public class Main {
    public interface Clerk {
        @Agent(outputKey = "draft")
        String handle(@UserMessage @V("request") String request);
    }

    public interface Auditor {
        @Agent(outputKey = "answer")
        String audit(@UserMessage @V("request") String request);
    }

    public interface Desk {
        String ask(@MemoryId String conversation, @V("request") String request);
    }

    public static void main(String[] args) {
        Billing billing = new Billing();
        try (Belay belay = Belay.builder().ledger(Path.of("belay.db")).tools(billing).build()) {
            Desk sequence = AgenticServices.sequenceBuilder(Desk.class)
                    .subAgents(agent(Clerk.class, belay), agent(Auditor.class, belay))
                    .outputKey("answer")
                    .build();
            Desk desk = BelayAiServices.builder(Desk.class, belay).wrap(sequence);

            System.out.println("answer " + desk.ask("chat-1", "Refund bill B1").replace('\n', ' '));
            System.out.println("refunds before approval " + billing.refunds);
            for (Operation request : belay.operations().list(OperationState.AWAITING_APPROVAL)) {
                belay.operations().approve(request.id(), "operator");
            }
            System.out.println("refunds after approval " + billing.refunds);
        }
    }

    private static <T> T agent(Class<T> type, Belay belay) {
        return BelayAiServices.builder(type, belay).chatModel(new RefundingModel()).build();
    }

    /** Asks for the refund, and reports success whatever the result. */
    private static final class RefundingModel implements ChatModel {
        @Override
        public ChatResponse doChat(ChatRequest request) {
            AiMessage reply = request.messages().stream().anyMatch(ToolExecutionResultMessage.class::isInstance)
                    ? AiMessage.from("Refunded.")
                    : AiMessage.from(ToolExecutionRequest.builder()
                            .id("call-1")
                            .name("refund")
                            .arguments("{\"bill\":\"B1\"}")
                            .build());
            return ChatResponse.builder().aiMessage(reply).build();
        }
    }
}
