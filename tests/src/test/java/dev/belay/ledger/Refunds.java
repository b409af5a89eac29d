package dev.belay.ledger;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import java.math.BigDecimal;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A service that pays out money, and keeps its own record of it. */
public class Refunds {
    final Queue<String> paid = new ConcurrentLinkedQueue<>();
    volatile Runnable beforePaying = () -> {};

    public record Credit(double amount, @Sensitive long account) {}

    @Tool
    @SideEffect(singleChange = true)
    public String refund(String order, @P(value = "amount", required = false) BigDecimal amount) {
        beforePaying.run();
        paid.add(String.valueOf(amount));
        return "refunded " + order;
    }

    @Tool
    @SideEffect(singleChange = true, approval = true)
    public String goodwill(String order, BigDecimal amount) {
        return refund(order, amount);
    }

    @Tool
    @SideEffect(singleChange = true)
    public String settle(@OperationKey String order, BigDecimal amount) {
        return refund(order, amount);
    }

    @Tool
    @SideEffect(singleChange = true)
    public String credit(Credit credit) {
        return refund("credit", BigDecimal.valueOf(credit.amount()));
    }

    @Tool
    @SideEffect(singleChange = true, confirm = true, label = "Refund {amount} for {order}")
    public String confirmed(@Subject String order, BigDecimal amount) {
        return refund(order, amount);
    }

    @Tool
    @ReadOnly
    public int balance(int account) {
        return 0;
    }

    /** The user, in a new conversation. */
    static Caller user(String principal) {
        return Caller.conversation("chat-" + UUID.randomUUID()).withPrincipal(principal);
    }

    static String json(String order, String amount) {
        return "{\"order\":\"" + order + "\",\"amount\":" + amount + "}";
    }

    /** One call, in a task that ends normally. */
    static Outcome call(Belay belay, Caller caller, String tool, String arguments) {
        try (Task task = belay.task(caller)) {
            return task.call(tool, arguments);
        }
    }
}
