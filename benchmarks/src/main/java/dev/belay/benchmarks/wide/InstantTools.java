package dev.belay.benchmarks.wide;

import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tools that do next to nothing, so that Belay is what is timed. */
class InstantTools {
    record Item(@NotBlank String sku, @Positive BigDecimal price, LocalDate due, List<@NotBlank String> tags) {}

    final AtomicInteger orders = new AtomicInteger();

    static List<Item> items(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Item(
                        "sku-" + i, BigDecimal.valueOf(1250 + i, 2), LocalDate.of(2027, 3, 1), List.of("gift")))
                .toList();
    }

    static String json(List<Item> items) {
        return items.stream()
                .map(item -> "{\"sku\":\"%s\",\"price\":%s,\"due\":\"%s\",\"tags\":[\"gift\"]}"
                        .formatted(item.sku(), item.price(), item.due()))
                .collect(Collectors.joining(",", "[", "]"));
    }

    /** The arguments of {@link #order}. */
    static String orderOf(String reference, String items) {
        return "{\"reference\":\"" + reference + "\",\"items\":" + items + "}";
    }

    @Tool("List those of the items that are in stock")
    @ReadOnly
    List<Item> inStock(List<@Valid Item> items) {
        return items;
    }

    @Tool("Cancel an order")
    @SideEffect(approval = true)
    void cancel(@NotBlank String reference) {
        orders.decrementAndGet();
    }

    @Tool("Order items")
    @SideEffect
    int order(@NotBlank String reference, List<@Valid Item> items) {
        orders.incrementAndGet();
        return items.size();
    }
}
