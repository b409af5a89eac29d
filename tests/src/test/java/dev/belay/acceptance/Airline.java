package dev.belay.acceptance;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Supplier;

/** The tools of the recorded airline agent. Each answers with what the recording holds for the current call. */
class Airline {
    @JsonNaming(SnakeCaseStrategy.class)
    @JsonIgnoreProperties(ignoreUnknown = true)
    record Flight(String flightNumber, LocalDate date) {}

    @JsonNaming(SnakeCaseStrategy.class)
    record Passenger(String firstName, String lastName, LocalDate dob) {}

    @JsonNaming(SnakeCaseStrategy.class)
    record Charge(String paymentId, int amount) {}

    static final class BookingException extends RuntimeException {
        private static final long serialVersionUID = 1;

        BookingException(String message) {
            super(message);
        }
    }

    private final Supplier<String> recording;

    Airline(Supplier<String> recording) {
        this.recording = recording;
    }

    @Tool(name = "get_user_details")
    @ReadOnly
    String user(@P(name = "user_id") String userId) {
        return answer();
    }

    @Tool(name = "get_reservation_details")
    @ReadOnly
    String reservation(@P(name = "reservation_id") String reservationId) {
        return answer();
    }

    @Tool(name = "search_direct_flight")
    @ReadOnly
    String directFlights(String origin, String destination, LocalDate date) {
        return answer();
    }

    @Tool(name = "search_onestop_flight")
    @ReadOnly
    String oneStopFlights(String origin, String destination, LocalDate date) {
        return answer();
    }

    @Tool(name = "list_all_airports")
    @ReadOnly
    String airports() {
        return answer();
    }

    @Tool
    @ReadOnly
    String calculate(String expression) {
        return answer();
    }

    @Tool
    @ReadOnly
    String think(String thought) {
        return answer();
    }

    @Tool(name = "book_reservation")
    @SideEffect(dependency = "reservations")
    String book(
            @Subject @P(name = "user_id") String userId,
            String origin,
            String destination,
            @P(name = "flight_type") String flightType,
            String cabin,
            List<Flight> flights,
            List<Passenger> passengers,
            @P(name = "payment_methods") List<Charge> charges,
            @P(name = "total_baggages") int bags,
            @P(name = "nonfree_baggages") int paidBags,
            String insurance) {
        return answer();
    }

    @Tool(name = "cancel_reservation")
    @SideEffect(dependency = "reservations")
    String cancel(@Subject @P(name = "reservation_id") String reservationId) {
        return answer();
    }

    @Tool(name = "update_reservation_flights")
    @SideEffect(dependency = "reservations")
    String changeFlights(
            @Subject @P(name = "reservation_id") String reservationId,
            String cabin,
            List<Flight> flights,
            @P(name = "payment_id") String paymentId) {
        return answer();
    }

    @Tool(name = "update_reservation_baggages")
    @SideEffect(dependency = "reservations")
    String changeBags(
            @Subject @P(name = "reservation_id") String reservationId,
            @P(name = "total_baggages") int bags,
            @P(name = "nonfree_baggages") int paidBags,
            @P(name = "payment_id") String paymentId) {
        return answer();
    }

    @Tool(name = "update_reservation_passengers")
    @SideEffect(dependency = "reservations")
    String changePassengers(@Subject @P(name = "reservation_id") String reservationId, List<Passenger> passengers) {
        return answer();
    }

    @Tool(name = "send_certificate")
    @SideEffect
    String sendCertificate(@Subject @P(name = "user_id") String userId, int amount) {
        return answer();
    }

    @Tool(name = "transfer_to_human_agents")
    @SideEffect(fallback = true)
    String transfer(String summary) {
        return answer();
    }

    private String answer() {
        String result = recording.get();
        if (result.startsWith("Error")) {
            throw new BookingException(result);
        }
        return result;
    }
}
