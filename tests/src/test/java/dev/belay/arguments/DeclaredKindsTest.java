package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.Attempt;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Pending;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.belay.annotations.Undoes;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolParameter.Source;
import dev.belay.spi.ToolSet;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How transactional tools, undos and pending results are defined and registered. */
class DeclaredKindsTest {
    private static final ToolEffect WRITE = ToolEffect.sideEffect();
    private static final ToolEffect UNDO = WRITE.withUndoes("charge").withHidden();
    private static final ToolParameter ORDER = ToolParameter.argument("order", String.class);

    @TempDir
    Path directory;

    record Charge(String id) {}

    static class Shop {
        final List<String> calls = new ArrayList<>();

        @Tool
        @SideEffect
        Charge charge(@Subject @P(name = "order_id") String order, @P(defaultValue = "3") int parts) {
            return new Charge("c1");
        }

        @Undoes("charge")
        @SideEffect(label = "Void {order}")
        void voidCharge(Charge charge, Attempt attempt, int parts, String order) {
            calls.add(charge.id() + " " + parts + " " + order);
        }

        @Reconciles("voidCharge")
        Reconciliation<Void> findVoid(Charge charge) {
            return Reconciliation.neverApplied();
        }

        @Tool
        @SideEffect
        Pending<String> ship(@OperationKey String order) {
            return Pending.of(order, Duration.ofDays(1));
        }

        @Tool(name = "recall_parcel")
        @Undoes("ship")
        @SideEffect
        void recall(String order, @P(required = false) String reason) {}
    }

    interface Stock {
        @Tool
        @SideEffect(transactional = true)
        void reserve(String sku, Connection connection);
    }

    private Belay start(Object tools) {
        return Belay.builder()
                .ledger(directory.resolve("belay.db"))
                .tools(tools)
                .build();
    }

    @Test
    void anUndoTakesTheOriginalsArgumentsUnderTheirNamesAndItsResult() throws Exception {
        Shop shop = new Shop();
        ToolDefinition undo = BelayDeclaredKindsTest_Shop.definitions(shop).get(2);

        undo.invoker().invoke(new Object[] {new Charge("c1"), null, 3, "A-1"}, null);

        assertThat(shop.calls).containsExactly("c1 3 A-1");
        assertThat(undo.name()).isEqualTo("voidCharge");
        assertThat(undo.effect()).isEqualTo(UNDO.withSubjects("order_id").withLabel("Void {order_id}"));
        assertThat(undo.parameters())
                .extracting(ToolParameter::name, ToolParameter::source)
                .containsExactly(
                        tuple("charge", Source.UNDONE_RESULT),
                        tuple("attempt", Source.ATTEMPT),
                        tuple("parts", Source.ARGUMENT),
                        tuple("order_id", Source.ARGUMENT));
        assertThat(undo.schema()).contains("\"default\":3", "\"required\":[\"order_id\"]");
        assertThat(undo.reconciler()).isPresent();
    }

    @Test
    void aHiddenUndoIsNeitherOfferedNorCallable() {
        Shop shop = new Shop();
        try (Belay belay = start(shop);
                Task task = belay.task(Caller.conversation("c"))) {
            task.call("charge", "{\"order_id\":\"A-1\"}");

            assertThat(belay.tools())
                    .extracting(ToolDefinition::name)
                    .containsExactly("charge", "ship", "recall_parcel");
            assertThat(task.call("voidCharge", "{\"order_id\":\"A-1\"}")
                            .message()
                            .orElseThrow())
                    .contains("charge, ship, recall_parcel");
            assertThat(shop.calls).isEmpty();
        }
    }

    @Test
    void aTransactionalToolsConnectionIsNoArgument() {
        ToolDefinition reserve = BelayDeclaredKindsTest_Stock.definitions((sku, connection) -> {})
                .get(0);

        assertThat(reserve.effect()).isEqualTo(WRITE.withTransactional());
        assertThat(reserve.parameters())
                .extracting(ToolParameter::source)
                .containsExactly(Source.ARGUMENT, Source.CONNECTION);
        assertThat(reserve.schema()).doesNotContain("connection");
    }

    @Test
    void whatTheProcessorNeverSawStopsStartUp() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(new Shop() {
                    @Undoes("charge")
                    @SideEffect
                    @SuppressWarnings("UnusedMethod") // Start-up finds it.
                    void refund() {}
                }))
                .withMessageContaining("it lacks the undo refund");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(new Shop() {
                    @Override
                    @SideEffect(transactional = true)
                    Charge charge(String order, int parts) {
                        return null;
                    }
                }))
                .withMessageContaining("the tool charge has other annotations");
    }

    @Test
    void handBuiltDefinitionsFollowTheSameRules() {
        ToolDefinition.Builder charge = tool("charge", WRITE, ORDER);
        ToolParameter result = ToolParameter.of("result", String.class, Source.UNDONE_RESULT);

        refused("is no registered side effect", tool("undo", UNDO));
        refused("is no registered side effect", tool("charge", ToolEffect.readOnly()), tool("undo", UNDO));
        refused("has two undos", charge, tool("undo", UNDO), tool("other", UNDO));
        refused("cannot be undone", charge, tool("undo", UNDO), tool("redo", UNDO.withUndoes("undo")));
        refused("may take the result", charge, tool("undo", UNDO, result));
        refused("must take 'order' as", charge, tool("undo", UNDO, ToolParameter.argument("order", Object.class)));
        refused("requires [why]", charge, tool("undo", UNDO, ToolParameter.argument("why", String.class)));
        refused("takes the sensitive 'order'", tool("charge", WRITE, ORDER.asSensitive()), tool("undo", UNDO, ORDER));
        refused("could not say which operation", charge, tool("undo", WRITE.withUndoes("charge"), ORDER));
        refused("as only an undo may", tool("charge", WRITE.withHidden()));
        refused("as only an undo may", tool("charge", WRITE, result));
        refused(
                "takes a Connection",
                tool("charge", WRITE, ToolParameter.of("c", Connection.class, Source.CONNECTION)));
        refused(
                "Remove its reconciler",
                tool("charge", WRITE.withTransactional()).reconciler((values, attempt) -> null));
        refused("has Pending as its result type", tool("charge", WRITE).returns(Pending.class));
    }

    /** A tool whose arguments are required strings. */
    private static ToolDefinition.Builder tool(String name, ToolEffect effect, ToolParameter parameter) {
        ToolDefinition.Builder tool = tool(name, effect).parameter(parameter);
        return parameter.source() != Source.ARGUMENT
                ? tool
                : tool.schema(
                        "{\"type\":\"object\",\"properties\":{\"%s\":{\"type\":\"string\"}},\"required\":[\"%1$s\"]}"
                                .formatted(parameter.name()));
    }

    private static ToolDefinition.Builder tool(String name, ToolEffect effect) {
        return ToolDefinition.builder(name, effect);
    }

    private void refused(String message, ToolDefinition.Builder... tools) {
        ToolSet set = () -> List.of(tools).stream()
                .map(tool -> tool.calling((values, attempt) -> null))
                .toList();
        assertThatIllegalArgumentException().isThrownBy(() -> start(set)).withMessageContaining(message);
    }
}
