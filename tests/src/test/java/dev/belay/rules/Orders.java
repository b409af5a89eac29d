package dev.belay.rules;

import dev.belay.ErrorResult;
import dev.belay.Reconciliation;
import dev.belay.ToolFailure;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.Tool;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Tools with subjects, labels and confirmations, over the same service as the {@link Shop}'s. */
class Orders {
    private final Shop shop;

    Orders(Shop shop) {
        this.shop = shop;
    }

    @Tool
    @SideEffect(dependency = "orders")
    String cancelOrder(@Subject String id) throws Exception {
        return shop.serve("cancel " + id);
    }

    @Tool
    @SideEffect(singleChange = true, dependency = "orders")
    String cancelAll(@Subject List<String> id) throws Exception {
        return shop.serve("cancel " + id);
    }

    @Tool
    @SideEffect(repeatable = true)
    String add(String id) throws Exception {
        return shop.serve("add " + id);
    }

    @Reconciles("add")
    Reconciliation<String> findAdded() throws Exception {
        return shop.findShipment();
    }

    @Tool
    @SideEffect
    String post(String id) throws Exception {
        return shop.serve("post " + id);
    }

    @Reconciles(value = "post", finalAfter = "10s")
    Reconciliation<String> findPost() throws Exception {
        return shop.findShipment();
    }

    @Tool
    @SideEffect
    String freight(String id) throws Exception {
        return shop.serve("freight " + id);
    }

    @Reconciles(value = "freight", finalAfter = "30m")
    Reconciliation<String> findFreight() throws Exception {
        return shop.findShipment();
    }

    @Tool
    @SideEffect(approval = true, label = "Repay {amount} for order {id}")
    String repay(@Subject String id, int amount) throws Exception {
        return shop.serve("repay " + id + " " + amount);
    }

    @Tool
    @SideEffect(confirm = true)
    String buy(@Subject String id, int amount) throws Exception {
        return shop.serve("buy " + id + " " + amount);
    }

    @Tool
    @SideEffect(confirm = true, approval = true)
    String lease(String id, int amount) throws Exception {
        return shop.serve("lease " + id + " " + amount);
    }

    @Tool
    @SideEffect(approval = true)
    String withdrawCash(@Sensitive String pin, int amount) throws Exception {
        return shop.serve("cash " + pin + " " + amount);
    }

    @Tool
    @SideEffect
    String resize(@Subject String id, int amount) throws Exception {
        return shop.serve("resize " + id + " " + amount);
    }

    @Tool
    @SideEffect(repeatable = true, approval = true)
    String ticket(String id) throws Exception {
        return shop.serve("ticket " + id);
    }

    @Tool
    @SideEffect(rejectOn = ErrorResult.class)
    String answer(String id) {
        return "Error: " + id;
    }

    @Tool
    @SideEffect
    void refuse(@Sensitive String iban, @Sensitive LocalDateTime born, @Sensitive Map<String, Integer> cards) {
        throw ToolFailure.rejected(iban.replace(" ", "").toLowerCase(Locale.ROOT) + " " + born + " " + cards.keySet());
    }

    @Tool
    @SideEffect(confirm = true)
    String settleInvoice(@OperationKey String id) throws Exception {
        return shop.serve("settle " + id);
    }

    @Tool
    @SideEffect(confirm = true)
    String invite(String id) throws Exception {
        return shop.serve("invite " + id);
    }

    @Tool
    @SideEffect(approval = true)
    @Idempotent(natural = true)
    String setLimit(@Subject String id, int amount) throws Exception {
        return shop.serve("limit " + id + " " + amount);
    }
}
