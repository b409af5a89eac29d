package example;

import dev.belay.Belay;
import dev.belay.OperationState;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.langchain4j.ToolSets;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.service.AiServices;
import java.nio.file.Path;
import java.util.List;

/** Holds one conversation on plain LangChain4j and again on Belay, and prints both so that they can be compared. */
public class Main {
    public interface Assistant {
        String chat(String message);
    }

    private static final List<String> MESSAGES = List.of(
            "findBooking B1 Smyth",
            "cancelBooking B1 Smyth",
            "cancelBooking B1 Smith",
            "cancelBooking B2 Smith",
            "findBooking B1 Smith");

    public static void main(String[] args) {
        Bookings unguarded = new Bookings();
        talk("before", AiServices.builder(Assistant.class).tools(ToolSets.unguarded(unguarded)), unguarded);

        Bookings bookings = new Bookings();
        try (Belay belay = Belay.builder()
                .ledger(Path.of("belay.db"))
                .tools(bookings)
                .rejectOn(BookingException.class)
                .build()) {
            talk("after", BelayAiServices.builder(Assistant.class, belay).tools(bookings), bookings);
            System.out.println("reviews " + belay.operations().list(OperationState.NEEDS_REVIEW).size());
        }
    }

    private static void talk(String name, AiServices<Assistant> builder, Bookings bookings) {
        Assistant assistant = builder.chatModel(new RelayingModel())
                .chatMemory(MessageWindowChatMemory.withMaxMessages(100))
                .build();
        for (String message : MESSAGES) {
            String[] answerAndNotice = assistant.chat(message).split("\n\n", 2);
            System.out.println(name + " " + answerAndNotice[0]);
            if (answerAndNotice.length > 1) {
                System.out.println("notice " + answerAndNotice[1].replace('\n', ' '));
            }
        }
        System.out.println(name + " cancellations " + bookings.cancelled);
    }

    /** Makes the call that the user spells out, and answers with the last line of its result. */
    private static final class RelayingModel implements ChatModel {
        private int turn;

        @Override
        public ChatResponse doChat(ChatRequest request) {
            List<ChatMessage> messages = request.messages();
            List<String> results = messages.stream()
                    .filter(ToolExecutionResultMessage.class::isInstance)
                    .map(result -> ((ToolExecutionResultMessage) result).text())
                    .toList();
            AiMessage reply;
            if (results.size() > turn) {
                String result = results.get(turn++);
                reply = AiMessage.from(result.substring(result.lastIndexOf('\n') + 1));
            } else {
                String[] words = MESSAGES.get(turn).split(" ");
                reply = AiMessage.from(ToolExecutionRequest.builder()
                        .id("call-" + turn)
                        .name(words[0])
                        .arguments("{\"number\":\"%s\",\"surname\":\"%s\"}".formatted(words[1], words[2]))
                        .build());
            }
            return ChatResponse.builder().aiMessage(reply).build();
        }
    }
}
