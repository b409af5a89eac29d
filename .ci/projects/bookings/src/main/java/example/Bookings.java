package example;

import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tools that were written before Belay. Only their annotations are new. */
class Bookings {
    private static final Map<String, String> SURNAMES = Map.of("B1", "Smith", "B2", "Smith");

    final List<String> cancelled = new CopyOnWriteArrayList<>();

    @Tool("Look up a booking")
    @ReadOnly
    String findBooking(String number, String surname) {
        if (!surname.equals(SURNAMES.get(number))) {
            throw new BookingException("There is no booking " + number + " for " + surname);
        }
        return cancelled.contains(number) ? "cancelled" : "confirmed";
    }

    @Tool("Cancel a booking")
    @SideEffect(label = "Cancel booking {number}")
    String cancelBooking(@Subject String number, String surname) {
        findBooking(number, surname);
        if (number.equals("B2")) {
            throw new BookingException("Booking B2 starts within a week, and can no longer be cancelled");
        }
        cancelled.add(number);
        return "Booking " + number + " is cancelled";
    }
}
