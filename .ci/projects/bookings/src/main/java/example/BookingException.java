package example;

/** A request that the booking rules do not allow. It is thrown before anything is changed. */
class BookingException extends RuntimeException {
    BookingException(String message) {
        super(message);
    }
}
