package shop;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.belay.Attempt;
import dev.belay.ErrorResult;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import java.util.List;

public interface Orders {
    class OrderNotFoundException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    record Line(@Subject String sku, int count) {}

    record Return(@Subject @JsonProperty("order_id") String orderId, List<Line> lines) {}

    @Tool("Look up an order")
    @ReadOnly(rejectOn = OrderNotFoundException.class)
    String find(@Subject String orderId);

    @Tool("Cancel an order")
    @SideEffect(rejectOn = OrderNotFoundException.class, label = "Cancel order {orderId}", confirm = true)
    void cancel(@Subject @P(name = "order_id") String orderId, String surname);

    @Reconciles(value = "cancel", finalAfter = "2m")
    Reconciliation<Void> findCancellation(String orderId);

    @Tool("Take goods back")
    @SideEffect(label = "Return {goods.lines.sku} from order {goods.orderId}")
    void takeBack(Return goods);

    @Tool("Add to the cart")
    @Idempotent(keyTtl = "24h")
    @SideEffect(repeatable = true, rejectOn = ErrorResult.class)
    String add(Line line, Attempt attempt);
}
