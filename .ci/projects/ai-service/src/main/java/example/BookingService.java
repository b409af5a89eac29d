package example;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.stereotype.Service;

/** Has one booking, and refunds it as often as it is cancelled. */
@Service
public class BookingService {
    public record Booking(String number, String surname) {}

    final List<String> refunds = new CopyOnWriteArrayList<>();

    Booking find(String number) {
        if (!number.equals("B1")) {
            throw new UnknownBookingException(number);
        }
        return new Booking(number, "Smith");
    }

    void cancel(String number) {
        refunds.add(find(number).number());
    }
}
