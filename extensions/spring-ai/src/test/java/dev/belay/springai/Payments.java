package dev.belay.springai;

import dev.belay.Attempt;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import java.io.IOException;
import java.math.BigDecimal;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

class Payments {
    private final Bank bank;

    record Search(
            @ToolParam(description = "Words to find") String words,
            @ToolParam(required = false) Integer limit) {}

    Payments(Bank bank) {
        this.bank = bank;
    }

    @Tool(description = "Pay a bill")
    @SideEffect(label = "Pay bill {bill}")
    String pay(@Subject @ToolParam(description = "The bill's number") String bill, BigDecimal amount)
            throws IOException, InterruptedException {
        return bank.post(bill + " " + amount);
    }

    @Tool(description = "Refund a bill")
    @SideEffect(approval = true)
    String refund(String bill, Attempt attempt) throws IOException, InterruptedException {
        return bank.post(
                "refund " + bill + " for " + attempt.caller().principal().orElse("nobody"));
    }

    @Tool(name = "close_account", description = "Close an account")
    @SideEffect(confirm = true)
    String close(String account) throws IOException, InterruptedException {
        return bank.post("close " + account);
    }

    @Tool(description = "Order a statement", returnDirect = true)
    @SideEffect
    String statement() throws IOException, InterruptedException {
        return bank.post("statement");
    }

    @Tool(description = "Search the mail")
    @ReadOnly
    String mail(Search search, ToolContext context) {
        return String.valueOf(context.getContext().get("mail"));
    }

    @Tool(description = "Read the balance")
    @ReadOnly
    JsonNode balance() {
        return JsonNodeFactory.instance.objectNode().put("balance", new BigDecimal("12345678901234567.89"));
    }
}
