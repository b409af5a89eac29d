package shop;

import dev.belay.Attempt;
import dev.belay.ErrorResult;
import dev.belay.Task;
import dev.belay.ToolResult;
import dev.belay.spi.Declarations;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.TypedCalls;
import dev.belay.spi.Wrapper;
import java.time.Duration;
import java.util.List;

/**
 * Written by Belay's processor from {@link Orders}. Do not edit.
 */
@Wrapper(
        of = Orders.class,
        signatures = {
                "find(java.lang.String orderId)",
                "cancel(java.lang.String orderId, java.lang.String surname)",
                "findCancellation(java.lang.String orderId)",
                "takeBack(shop.Orders.Return goods)",
                "add(shop.Orders.Line line, dev.belay.Attempt attempt)"
        }
)
@SuppressWarnings({"auxiliaryclass", "deprecation", "exports", "overloads", "rawtypes", "removal", "unchecked"})
public final class BelayOrders {
    private final TypedCalls calls;

    /**
     * Makes its calls in this task, guarded as a model's would be.
     */
    public BelayOrders(Task task) {
        this.calls = TypedCalls.of(task);
    }

    /**
     * Calls the tool {@code find}.
     */
    public ToolResult<String> find(String orderId) {
        return this.calls.callTyped("find", new Object[] {orderId});
    }

    /**
     * Calls the tool {@code cancel}.
     */
    public ToolResult<Void> cancel(String orderId, String surname) {
        return this.calls.callTyped("cancel", new Object[] {orderId, surname});
    }

    /**
     * Calls the tool {@code takeBack}.
     */
    public ToolResult<Void> takeBack(Orders.Return goods) {
        return this.calls.callTyped("takeBack", new Object[] {goods});
    }

    /**
     * Calls the tool {@code add}.
     */
    public ToolResult<String> add(Orders.Line line) {
        return this.calls.callTyped("add", new Object[] {line});
    }

    /**
     * Describes the tools to Belay, which calls this when the object is registered.
     */
    public static List<ToolDefinition> definitions(Orders target) {
        return List.of(
                findDefinition(target),
                cancelDefinition(target),
                takeBackDefinition(target),
                addDefinition(target));
    }

    private static ToolDefinition findDefinition(Orders target) {
        String schema = """
                {"type":"object","properties":{\
                "orderId":{"type":"string"}},\
                "required":["orderId"],"additionalProperties":false}""";
        ToolEffect effect = ToolEffect.readOnly()
                .withRejectOn(Orders.OrderNotFoundException.class);
        return ToolDefinition.builder("find", effect)
                .description("Look up an order")
                .schema(schema)
                .parameter(ToolParameter.argument("orderId", String.class))
                .returns(String.class)
                .method(target, Declarations.toolMethod(Orders.class, "find", String.class))
                .calling((values, attempt) -> target.find((String) values[0]));
    }

    private static ToolDefinition cancelDefinition(Orders target) {
        String schema = """
                {"type":"object","properties":{\
                "order_id":{"type":"string"},\
                "surname":{"type":"string"}},\
                "required":["order_id","surname"],"additionalProperties":false}""";
        ToolEffect effect = ToolEffect.sideEffect()
                .withRejectOn(Orders.OrderNotFoundException.class)
                .withSubjects("order_id")
                .withFinalAfter(Duration.parse("PT2M"))
                .withLabel("Cancel order {order_id}")
                .withConfirm();
        return ToolDefinition.builder("cancel", effect)
                .description("Cancel an order")
                .schema(schema)
                .parameter(ToolParameter.argument("order_id", String.class))
                .parameter(ToolParameter.argument("surname", String.class))
                .returns(void.class)
                .method(target, Declarations.toolMethod(Orders.class, "cancel", String.class, String.class))
                .reconciler((values, attempt) -> target.findCancellation((String) values[0]))
                .calling((values, attempt) -> {
                    target.cancel((String) values[0], (String) values[1]);
                    return null;
                });
    }

    private static ToolDefinition takeBackDefinition(Orders target) {
        String schema = """
                {"type":"object","properties":{\
                "goods":{"type":"object","properties":{\
                "order_id":{"type":"string"},\
                "lines":{"type":"array","items":{"type":"object","properties":{\
                "sku":{"type":"string"},\
                "count":{"type":"integer"}},\
                "required":["sku","count"],"additionalProperties":false}}},\
                "required":["order_id","lines"],"additionalProperties":false}},\
                "required":["goods"],"additionalProperties":false}""";
        ToolEffect effect = ToolEffect.sideEffect()
                .withSubjects("goods.order_id", "goods.lines.sku")
                .withLabel("Return {goods.lines.sku} from order {goods.order_id}");
        return ToolDefinition.builder("takeBack", effect)
                .description("Take goods back")
                .schema(schema)
                .parameter(ToolParameter.argument("goods", Orders.Return.class))
                .returns(void.class)
                .method(target, Declarations.toolMethod(Orders.class, "takeBack", Orders.Return.class))
                .calling((values, attempt) -> {
                    target.takeBack((Orders.Return) values[0]);
                    return null;
                });
    }

    private static ToolDefinition addDefinition(Orders target) {
        String schema = """
                {"type":"object","properties":{\
                "line":{"type":"object","properties":{\
                "sku":{"type":"string"},\
                "count":{"type":"integer"}},\
                "required":["sku","count"],"additionalProperties":false}},\
                "required":["line"],"additionalProperties":false}""";
        ToolEffect effect = ToolEffect.idempotent(Duration.parse("PT24H"))
                .withRejectOn(ErrorResult.class)
                .withSubjects("line.sku")
                .withRepeatable();
        return ToolDefinition.builder("add", effect)
                .description("Add to the cart")
                .schema(schema)
                .parameter(ToolParameter.argument("line", Orders.Line.class))
                .parameter(ToolParameter.of("attempt", Attempt.class, ToolParameter.Source.ATTEMPT))
                .returns(String.class)
                .method(target, Declarations.toolMethod(Orders.class, "add", Orders.Line.class, Attempt.class))
                .calling((values, attempt) -> target.add((Orders.Line) values[0], attempt));
    }
}
