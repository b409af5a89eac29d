package example;

import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.SystemMessage;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.spring.AiService;

@AiService
public interface SupportAgent {
    @SystemMessage("You help the customers of a car rental company. Today is {{current_date}}.")
    Result<String> answer(@MemoryId String chat, @UserMessage String message);
}
