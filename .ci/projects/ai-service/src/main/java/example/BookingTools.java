package example;

import dev.langchain4j.agent.tool.Tool;
import org.springframework.stereotype.Component;

@Component
public class BookingTools {
    private final BookingService bookings;

    BookingTools(BookingService bookings) {
        this.bookings = bookings;
    }

    @Tool
    public BookingService.Booking findBooking(String number) {
        return bookings.find(number);
    }

    @Tool
    public void cancelBooking(String number) {
        bookings.cancel(number);
    }
}
