package example;

import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.Tool;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Applies every request that it gets. */
class Billing {
    final List<String> refunds = new CopyOnWriteArrayList<>();

    @Tool("Refund a bill")
    @SideEffect(approval = true, label = "Refund bill {bill}")
    String refund(@Subject String bill) {
        refunds.add(bill);
        return "refunded";
    }
}
