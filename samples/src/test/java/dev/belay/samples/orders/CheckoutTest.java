package dev.belay.samples.orders;

import static dev.belay.OperationState.ACCEPTED;
import static dev.belay.OperationState.FAILED;
import static dev.belay.OperationState.SUCCEEDED;
import static dev.belay.OperationState.UNDONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.samples.orders.Carrier.Parcel;
import dev.belay.samples.support.Payment;
import dev.belay.samples.support.PaymentService;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.Fault;
import dev.belay.testkit.ToolFixtures;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class CheckoutTest {
    private static final String HOME = "1 Mill Lane";
    private static final String SHIPMENT = "{\"orderId\":\"A1\",\"address\":\"" + HOME + "\"}";

    @AutoClose
    final PaymentService payments = PaymentService.honouringKeys();

    final Carrier carrier = new Carrier();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension();

    Stock stock;

    @BeforeEach
    void openTheShop(@TempDir Path directory) throws SQLException {
        stock = new Stock(directory.resolve("shop.db"));
        equip(kit);
    }

    @Test
    void aReservationWhoseCommitIsLostIsMadeOnceAndNeedsNobody() {
        kit.inject("reserve", Fault.lostCommit());

        orderTo(HOME);

        kit.expect().attempts("reserve", 1).operations("reserve", SUCCEEDED).operations("ship", ACCEPTED);
        assertThat(stock.available("kettle")).isEqualTo(3);
    }

    @Test
    void aWebhookThatOvertakesTheCarriersReplyIsNotLost() {
        kit.inject("ship", Fault.earlyWebhook(id -> webhook().delivered(new Parcel(id, "A1"), "a neighbour")));

        orderTo(HOME);

        kit.expect().operations("ship", SUCCEEDED).modelSaw("Signed for by a neighbour");
    }

    @Test
    void aRefusedOrderIsUndoneOnceAlthoughBothUndosLoseTheirReplies() {
        kit.inject("release", Fault.lostCommit()).inject("refund", Fault.timeoutAfterCommit());

        orderTo("PO Box 7");

        assertThatTheOrderIsUndone();
    }

    @Test
    void aCrashHalfWayThroughTheUndosLeavesNobodyCharged() {
        kit.crashDuring("release", () -> orderTo("PO Box 7"));
        assertThat(books()).containsExactly("charge A1");

        kit.recoverAfter(Duration.ofMinutes(2));
        kit.recoverAfter(Duration.ofMinutes(2));

        assertThatTheOrderIsUndone();
    }

    @Test
    void aReturnedParcelIsRefundedOnceAlthoughItsWebhookComesTwice() {
        orderTo(HOME);
        kit.restart();

        webhook().returned(parcel(), "Nobody lives there");
        webhook().returned(parcel(), "Nobody lives there");

        assertThatTheOrderIsUndone();
    }

    @Test
    void aReturnThatIsReportedTooEarlyIsAskedForAgain() {
        kit.inject(
                "ship",
                Fault.earlyWebhook(id -> assertThat(webhook().returned(parcel(), "No such street"))
                        .isFalse()));
        orderTo(HOME);

        assertThat(webhook().returned(parcel(), "No such street")).isTrue();

        assertThatTheOrderIsUndone();
    }

    @Test
    void aDeliveredParcelIsNotRefundedOnAReportThatContradictsIt() {
        orderTo(HOME);

        webhook().delivered(parcel(), "a neighbour");
        webhook().returned(parcel(), "Nobody lives there");

        kit.expect().operations("ship", SUCCEEDED);
        assertThat(books()).containsExactly("charge A1");
    }

    @Test
    void aModelThatSkipsTheChargeCannotShip() {
        assertThat(kit.call("ship", SHIPMENT).message()).contains("The order is not paid");
        assertThat(carrier.parcels()).isEmpty();
    }

    @TestFactory
    Stream<DynamicTest> theChargeSurvivesTheUsualFailures() {
        ToolFixtures charge = fixtures("charge", "{\"orderId\":\"A1\",\"amount\":80}", () -> books().size());
        return Stream.concat(charge.failures(), Stream.of(charge.lateCommit(), charge.undo()));
    }

    @TestFactory
    Stream<DynamicTest> soDoesTheReservation() {
        String kettles = "{\"orderId\":\"A1\",\"item\":\"kettle\",\"quantity\":%d}";
        ToolFixtures reserve = fixtures("reserve", kettles.formatted(1), () -> -stock.available("kettle"));
        return Stream.of(reserve.lateCommit(), reserve.refusal(kettles.formatted(6)));
    }

    @TestFactory
    Stream<DynamicTest> soDoesTheShipment() throws Exception {
        payments.client().pay("charge A1", BigDecimal.TEN);
        ToolFixtures ship = fixtures("ship", SHIPMENT, () -> carrier.parcels().size());
        return Stream.concat(ship.failures(), Stream.of(ship.lateCommit()));
    }

    private ToolFixtures fixtures(String tool, String arguments, IntSupplier changes) {
        return new ToolFixtures(tool, arguments, fresh -> {
            equip(fresh);
            return changes;
        });
    }

    private void equip(BelayExtension any) {
        any.configure(builder -> OrderAgent.configure(builder, new Checkout(payments.client(), carrier), stock));
    }

    private void orderTo(String address) {
        OrderStory.ordering(kit.model(), address).says("That is all.");
        OrderAgent.create(kit.belay(), kit.model(), "c-1").chat("Two kettles, please.");
    }

    private CarrierWebhook webhook() {
        return new CarrierWebhook(kit.belay().operations());
    }

    private Parcel parcel() {
        return carrier.parcels().get(0);
    }

    private List<String> books() {
        return payments.payments().stream().map(Payment::reference).toList();
    }

    private void assertThatTheOrderIsUndone() {
        kit.expect().operations("charge", UNDONE).operations("reserve", UNDONE).operations("ship", FAILED);
        assertThat(books()).containsExactly("charge A1", "refund A1");
        assertThat(stock.available("kettle")).isEqualTo(5);
    }
}
