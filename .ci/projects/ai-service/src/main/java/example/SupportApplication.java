package example;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Its model mistypes a booking's number, looks the booking up, and then cancels it twice. */
@SpringBootApplication
public class SupportApplication {
    private static final List<String> CALLS =
            List.of("cancelBooking B7", "findBooking B1", "cancelBooking B1", "cancelBooking B1");

    public static void main(String[] args) {
        try (ConfigurableApplicationContext context = SpringApplication.run(SupportApplication.class, args)) {
            String answer = context.getBean(SupportAgent.class).answer("chat-1", "Cancel my booking").content();
            System.out.println("answer " + answer.replace('\n', ' '));
            System.out.println("refunds " + context.getBean(BookingService.class).refunds);
        }
    }

    @Bean
    ChatMemoryProvider memories() {
        return chat -> MessageWindowChatMemory.withMaxMessages(20);
    }

    @Bean
    ChatModel model() {
        return new ChatModel() {
            @Override
            public ChatResponse doChat(ChatRequest request) {
                int made = (int) request.messages().stream()
                        .filter(ToolExecutionResultMessage.class::isInstance)
                        .count();
                AiMessage reply = made < CALLS.size() ? AiMessage.from(call(made)) : AiMessage.from("It is cancelled.");
                return ChatResponse.builder().aiMessage(reply).build();
            }
        };
    }

    private static ToolExecutionRequest call(int position) {
        String[] toolAndNumber = CALLS.get(position).split(" ");
        return ToolExecutionRequest.builder()
                .id("call-" + position)
                .name(toolAndNumber[0])
                .arguments("{\"number\":\"" + toolAndNumber[1] + "\"}")
                .build();
    }
}
