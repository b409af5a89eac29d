package example;

public class UnknownBookingException extends RuntimeException {
    UnknownBookingException(String number) {
        super("There is no booking " + number);
    }
}
