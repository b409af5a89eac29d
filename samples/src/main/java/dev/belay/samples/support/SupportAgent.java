package dev.belay.samples.support;

import dev.belay.Approver;
import dev.belay.Belay;
import dev.belay.langchain4j.BelayAiServices;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.service.SystemMessage;
import java.math.BigDecimal;
import java.util.List;

/** An assistant that refunds returns, and how to put one together. */
public interface SupportAgent {
    /** The shop's open returns. */
    List<Return> RETURNS = List.of(
            new Return("R1", "kettle", new BigDecimal("40.00")),
            new Return("R2", "desk lamp", new BigDecimal("25.00")),
            new Return("R3", "espresso machine", new BigDecimal("480.00")));

    /** Refunds above this wait for a person. */
    BigDecimal APPROVAL_LIMIT = new BigDecimal("100.00");

    @SystemMessage("You work in a shop's support. Look a return up before you refund it. Keep your answers short.")
    String chat(String message);

    /** Adds the agent's tools and its approval rule. The ledger is the caller's choice. */
    static Belay.Builder configure(Belay.Builder builder, PaymentClient payments) {
        return builder.tools(new Billing(RETURNS, payments)).approver(SupportAgent::review);
    }

    /** As {@link #configure}, and the customer is asked to confirm each refund. */
    static Belay.Builder configureForChat(Belay.Builder builder, PaymentClient payments) {
        return builder.tools(new ConfirmedBilling(RETURNS, payments)).approver(SupportAgent::review);
    }

    /** An agent for one conversation. */
    static SupportAgent create(Belay belay, ChatModel model, String conversationId) {
        return BelayAiServices.builder(SupportAgent.class, belay)
                .chatModel(model)
                .chatMemory(MessageWindowChatMemory.builder()
                        .id(conversationId)
                        .maxMessages(100)
                        .build())
                .build();
    }

    private static Approver.Answer review(Approver.Request request) {
        return request.argument("amount", BigDecimal.class).compareTo(APPROVAL_LIMIT) <= 0
                ? Approver.Answer.approve("small-refund-rule")
                : Approver.Answer.leaveToAPerson();
    }
}
