package dev.belay.benchmarks.gauntlet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.belay.ToolFailure;
import dev.belay.benchmarks.recording.Conversation;
import dev.belay.benchmarks.recording.Conversation.Call;
import dev.belay.testkit.VirtualClock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;

/** The faulty service, as its HTTP client shows it to a tool. It answers from the recording, and takes virtual time. */
final class Airline {
    /** No request commits later than this after it was sent, whatever the fault. */
    static final Duration LONGEST_DELAY = Duration.ofMinutes(10);

    private static final Duration LATENCY = Duration.ofMillis(200);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final ObjectMapper JSON = new ObjectMapper();

    final Offer offer;
    private final Fault fault;
    private final VirtualClock clock;
    private final Map<Request, Call> recording = new HashMap<>();
    private final Map<Call, Account> books = new HashMap<>();
    private String conversation = "";
    private Instant troubleEnds = Instant.MIN;
    private int requests;

    /** What a tool asks for. The arguments are compared as values, not as text. */
    record Request(String tool, JsonNode arguments) {
        static Request of(String tool, String arguments) {
            try {
                return new Request(tool, JSON.readTree(arguments));
            } catch (JsonProcessingException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** What a look-up finds under a reference. The result is empty while only a part of the write is there. */
    record Found(Optional<String> result) {}

    Airline(Fault fault, Offer offer, VirtualClock clock) {
        this.fault = fault;
        this.offer = offer;
        this.clock = clock;
    }

    void begin(Conversation next) {
        conversation = next.run();
        recording.clear();
        books.clear();
        next.writes().forEach(write -> books.put(write, new Account(write.result(), offer == Offer.KEYS)));
    }

    /** Readies the answer to a call that the model is about to make. */
    void expect(Call call) {
        recording.put(Request.of(call.name(), call.arguments()), call);
    }

    Account account(Call write) {
        return Objects.requireNonNull(books.get(write));
    }

    /** Empty unless the request is a write. */
    Optional<Account> accountOf(Request request) {
        return Optional.ofNullable(books.get(recorded(request)));
    }

    int requests() {
        return requests;
    }

    /**
     * Sends one request.
     *
     * @param reference an idempotency key, a label for the look-up, or ignored, as the service has it
     */
    String send(Request request, String reference) throws IOException {
        Call call = recorded(request);
        if (!call.isWrite()) {
            connect();
            return call.result();
        }
        Account account = account(call);
        int number = account.arrive();
        // Every contender meets the same luck on the same request of the same write.
        Random luck = new Random(new Random(Objects.hash(conversation, call.arguments(), number)).nextLong());
        if (number == 1 && (fault == Fault.RATE_LIMIT || fault == Fault.OUTAGE)) {
            troubleEnds =
                    clock.instant().plusSeconds(fault == Fault.OUTAGE ? luck.nextInt(30, 91) : luck.nextInt(2, 41));
        }
        connect();
        if (number == 1 || fault == Fault.HEAVY_TAIL || fault == Fault.SCHEMA_DRIFT) {
            misbehave(account, number, reference, luck);
        } else {
            account.commit(number, reference, true);
        }
        return account.result;
    }

    private void misbehave(Account account, int number, String reference, Random luck) throws IOException {
        switch (fault) {
            case TIMEOUT_AFTER, ERROR_AFTER, SCHEMA_DRIFT -> account.commit(number, reference, true);
            case PARTIAL_BATCH -> {
                // A transaction's first part is rolled back with it.
                if (offer != Offer.TRANSACTIONS) {
                    account.commit(number, reference, false);
                }
            }
            case DUPLICATE_DELIVERY -> {
                account.commit(number, reference, true);
                // A second COMMIT finds nothing to commit.
                if (offer != Offer.TRANSACTIONS) {
                    account.commit(number, reference, true);
                }
            }
            case LATE_COMMIT -> commitAfter(Duration.ofSeconds(luck.nextInt(15, 91)), account.delay(number, reference));
            case HEAVY_TAIL -> {
                long millis = Math.min(LONGEST_DELAY.toMillis(), (long) (2000 / (1 - luck.nextDouble())));
                commitAfter(Duration.ofMillis(millis), account.delay(number, reference));
            }
            default -> {}
        }
        switch (fault) {
            case TIMEOUT_BEFORE, TIMEOUT_AFTER -> throw timeOut();
            case ERROR_BEFORE, ERROR_AFTER, PARTIAL_BATCH -> throw ToolFailure.http(500, Map.of(), "");
            case UNAVAILABLE -> throw ToolFailure.http(503, Map.of(), "");
            case SCHEMA_DRIFT -> throw new JsonMappingException(null, "Unrecognized field \"booking_ref\"");
            default -> {}
        }
    }

    /** It never lags behind the books, but it cannot see a request that is still on its way. */
    Optional<Found> lookUp(Request request, String reference) throws IOException {
        connect();
        return accountOf(request)
                .filter(account -> account.has(reference))
                .map(account ->
                        new Found(account.hasWhole(reference) ? Optional.of(account.result) : Optional.empty()));
    }

    private Call recorded(Request request) {
        return Objects.requireNonNull(recording.get(request), () -> "The model never asked for " + request);
    }

    void connect() throws ConnectException {
        requests++;
        clock.advance(LATENCY);
        if (clock.instant().isBefore(troubleEnds)) {
            if (fault == Fault.OUTAGE) {
                throw new ConnectException("Connection refused");
            }
            long seconds = Duration.between(clock.instant(), troubleEnds).toSeconds() + 1;
            throw ToolFailure.http(429, Map.of("Retry-After", List.of(Long.toString(seconds))), "");
        }
    }

    private void commitAfter(Duration delay, Runnable commit) throws HttpTimeoutException {
        clock.schedule(delay, commit);
        if (delay.compareTo(TIMEOUT) > 0) {
            throw timeOut();
        }
        clock.advance(delay);
    }

    private HttpTimeoutException timeOut() {
        clock.advance(TIMEOUT);
        return new HttpTimeoutException("request timed out");
    }
}
