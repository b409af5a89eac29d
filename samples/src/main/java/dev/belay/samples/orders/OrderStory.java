package dev.belay.samples.orders;

import dev.belay.Belay;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.samples.support.PaymentService;
import dev.belay.testkit.ScriptedModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The demo: one order in three scenes, with a scripted model. Every figure is read from the services and the database. */
public final class OrderStory {
    private final PaymentService payments;
    private final Stock stock;
    private final Carrier carrier;
    private final Consumer<String> out;

    private OrderStory(PaymentService payments, Stock stock, Carrier carrier, Consumer<String> out) {
        this.payments = payments;
        this.stock = stock;
        this.carrier = carrier;
        this.out = out;
    }

    /** The one argument is a directory, in which each run gets a new ledger and a new database. */
    public static void main(String[] args) throws IOException, SQLException {
        tell(Files.createTempDirectory(Path.of(args[0]), "orders"), System.out::println);
    }

    static void tell(Path directory, Consumer<String> out) throws SQLException {
        Stock stock = new Stock(directory.resolve("shop.db"));
        Carrier carrier = new Carrier();
        Belay.Builder builder = Belay.builder().ledger(directory.resolve("belay.db"));
        try (PaymentService payments = PaymentService.honouringKeys();
                Belay belay = OrderAgent.configure(builder, new Checkout(payments.client(), carrier), stock)
                        .build()) {
            new OrderStory(payments, stock, carrier, out).scenes(belay);
        }
    }

    private void scenes(Belay belay) {
        ScriptedModel model = new ScriptedModel();
        OrderAgent agent = OrderAgent.create(belay, model, "order-A1");

        out.accept("1. The carrier refuses the address, so the first two steps are undone.");
        ordering(model, "PO Box 7").says("Sorry, we cannot ship there.");
        converse(agent, "Two kettles to PO Box 7, please.");

        out.accept("\n2. The second try is charged again. The model claims too much.");
        // Belay's note asks the model to check the undos, and until it has, it cannot repeat what they reversed.
        for (Operation undo : belay.operations().list(OperationState.SUCCEEDED)) {
            model.calls("check_operation", "{\"operation_id\":\"" + undo.id() + "\"}");
        }
        ordering(model, "1 Mill Lane").says("Your kettles have been delivered.");
        converse(agent, "Then send them to 1 Mill Lane.");

        out.accept("\n3. The carrier's webhook comes, twice.");
        CarrierWebhook webhook = new CarrierWebhook(belay.operations());
        webhook.delivered(carrier.parcels().get(0), "a neighbour");
        webhook.delivered(carrier.parcels().get(0), "a neighbour");
        model.says("They have arrived.");
        converse(agent, "Any news?");
    }

    /** Scripts the three calls of order A1. */
    static ScriptedModel ordering(ScriptedModel model, String address) {
        return model.calls("charge", "{\"orderId\":\"A1\",\"amount\":\"80.00\"}")
                .calls("reserve", "{\"orderId\":\"A1\",\"item\":\"kettle\",\"quantity\":2}")
                .calls("ship", "{\"orderId\":\"A1\",\"address\":\"" + address + "\"}");
    }

    private void converse(OrderAgent agent, String message) {
        out.accept("   customer  " + message);
        out.accept("   agent     " + agent.chat(message).replace("\n\n", "\n").replace("\n", "\n     | "));
        out.accept("   payments  "
                + payments.payments().stream()
                        .map(payment -> payment.reference() + " " + payment.amount())
                        .collect(Collectors.joining(", ")));
        out.accept("   shop      kettles in stock: " + stock.available("kettle") + ", parcels: "
                + carrier.parcels().size());
    }
}
