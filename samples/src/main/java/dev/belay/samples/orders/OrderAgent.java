package dev.belay.samples.orders;

import dev.belay.Belay;
import dev.belay.langchain4j.BelayAiServices;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.service.SystemMessage;

/** An assistant that takes orders, and how to put one together. */
public interface OrderAgent {
    @SystemMessage("You take a shop's orders. Charge the customer, reserve the stock, and then ship.")
    String chat(String message);

    /** Adds the tools, and the database that the transactional ones change. */
    static Belay.Builder configure(Belay.Builder builder, Checkout checkout, Stock stock) {
        return builder.tools(checkout).transactions(stock.database());
    }

    /** An agent for one conversation. */
    static OrderAgent create(Belay belay, ChatModel model, String conversationId) {
        return BelayAiServices.builder(OrderAgent.class, belay)
                .chatModel(model)
                .chatMemory(MessageWindowChatMemory.builder()
                        .id(conversationId)
                        .maxMessages(100)
                        .build())
                .compensateOnToolErrors(true) // a turn that fails for good undoes its steps
                .build();
    }
}
