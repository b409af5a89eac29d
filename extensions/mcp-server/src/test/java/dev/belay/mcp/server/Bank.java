package dev.belay.mcp.server;

import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The service, which counts what it does. */
class Bank {
    final List<String> effects = new CopyOnWriteArrayList<>();
    volatile Runnable afterEffect = () -> {};

    @Tool("Pay someone")
    @SideEffect
    String pay(String to, BigDecimal amount) {
        return record("pay " + to + " " + amount.toPlainString());
    }

    @Tool("Close an account")
    @SideEffect(confirm = true, label = "Close account {account}")
    String closeAccount(String account) {
        return record("close " + account);
    }

    @Tool("Grant a loan")
    @SideEffect(approval = true)
    String lend(String to) {
        return record("lend " + to);
    }

    @Tool("Order a card")
    @SideEffect(repeatable = true)
    String orderCard() {
        return record("card");
    }

    @Tool("Read a memo")
    @ReadOnly
    String memo(String text) {
        afterEffect.run();
        return text;
    }

    private String record(String effect) {
        effects.add(effect);
        afterEffect.run();
        return "receipt-" + effects.size();
    }
}
