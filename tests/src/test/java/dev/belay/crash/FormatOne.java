package dev.belay.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Attempt;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.LedgerCipher;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.Timing;
import dev.belay.ToolFailure;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.agent.tool.Tool;
import java.math.BigDecimal;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/** The application that wrote {@code format-1.db}, and how it did. A change to its tools or calls strands that file. */
final class FormatOne {
    static final Duration AGE = Timing.RETENTION.byDefault().plusDays(1);
    static final String CARD = "4242424242424242";

    /** One call for each thing that a ledger can hold, each in a conversation of that name. */
    enum Call {
        TOMBSTONE("grant", "{\"code\":\"WELCOME\",\"percent\":10}"),
        SUCCEEDED("charge", cart("C1")),
        FAILED("refund", "{\"returnId\":\"R1\",\"amount\":99}"),
        AWAITING_APPROVAL("refund", "{\"returnId\":\"R2\",\"amount\":\"12.50\"}"),
        DEFERRED("charge", cart("C2")),
        UNKNOWN("ship", "{\"parcel\":9007199254740993,\"speed\":\"EXPRESS\"}"),
        NEEDS_REVIEW("mail", "{\"text\":\"Grüße\",\"urgent\":true}"),
        RUNNING("charge", cart("C3"));

        final String tool;
        final String arguments;

        Call(String tool, String arguments) {
            this.tool = tool;
            this.arguments = arguments;
        }

        private static String cart(String id) {
            return """
                    {"cart":"%s","lines":[{"sku":"A","price":0.10}],"due":"2027-05-01","card":"%s"}""".formatted(id, CARD);
        }

        Outcome send(Belay belay) {
            try (Task task =
                    belay.task(Caller.conversation(name()).withTenant("acme").withPrincipal("u-7"))) {
                return task.call(tool, arguments);
            }
        }
    }

    interface Service {
        String receive(String request, String key) throws Exception;
    }

    static class Store {
        record Line(String sku, BigDecimal price) {}

        enum Speed {
            STANDARD,
            EXPRESS
        }

        volatile Service service = (request, key) -> "receipt";
        volatile boolean parcelIsTracked;

        @Tool("Grant a coupon")
        @SideEffect
        String grant(@OperationKey String code, int percent, Attempt attempt) throws Exception {
            return service.receive("grant " + code, attempt.idempotencyKey());
        }

        @Tool("Charge a card")
        @SideEffect(singleChange = true)
        @Idempotent(keyTtl = "24h")
        String charge(String cart, List<Line> lines, LocalDate due, @Sensitive String card, Attempt attempt)
                throws Exception {
            return service.receive("charge " + cart + " " + lines + " " + due + " " + card, attempt.idempotencyKey());
        }

        @Tool("Refund a return")
        @SideEffect(approval = true)
        String refund(@OperationKey String returnId, BigDecimal amount, Attempt attempt) throws Exception {
            return service.receive("refund " + returnId + " " + amount, attempt.idempotencyKey());
        }

        @Tool("Ship a parcel")
        @SideEffect
        String ship(long parcel, Speed speed, Attempt attempt) throws Exception {
            return service.receive("ship " + parcel, attempt.idempotencyKey());
        }

        @Reconciles("ship")
        Reconciliation<String> track(long parcel) {
            return parcelIsTracked ? Reconciliation.applied("tracked " + parcel) : Reconciliation.notSeenYet();
        }

        @Tool("Send a letter")
        @SideEffect
        String mail(String text, boolean urgent, Optional<String> copyTo, Attempt attempt) throws Exception {
            return service.receive("mail " + text, attempt.idempotencyKey());
        }
    }

    /** Under a key of zeros, which protects nothing. */
    private static final class DummyCipher implements LedgerCipher {
        @Override
        public byte[] encrypt(byte[] plain, String operationId) throws GeneralSecurityException {
            return cipher(Cipher.ENCRYPT_MODE).doFinal(plain);
        }

        @Override
        public byte[] decrypt(byte[] sealed, String operationId) throws GeneralSecurityException {
            return cipher(Cipher.DECRYPT_MODE).doFinal(sealed);
        }

        private static Cipher cipher(int mode) throws GeneralSecurityException {
            Cipher cipher = Cipher.getInstance("AES/KWP/NoPadding");
            cipher.init(mode, new SecretKeySpec(new byte[16], "AES"));
            return cipher;
        }
    }

    private FormatOne() {}

    static Belay open(Path ledger, VirtualClock clock, Object store) {
        return Belay.builder()
                .ledger(ledger)
                .cipher(new DummyCipher())
                .time(clock)
                .tools(store)
                .withoutBackgroundRecovery()
                .build();
    }

    /** Makes the calls with this release, and returns a copy of the ledger that was taken inside the last one's tool. */
    static Path write(Path directory) {
        Path live = directory.resolve("live.db");
        Path copy = directory.resolve("copy.db");
        VirtualClock clock = new VirtualClock();
        Store store = new Store();
        try (Belay belay = open(live, clock, store)) {
            Call.TOMBSTONE.send(belay);
            clock.advance(AGE);
            assertThat(belay.operations().purge(Timing.RETENTION.byDefault())).isOne();

            Call.SUCCEEDED.send(belay);
            belay.operations().decline(Call.FAILED.send(belay).operationId().orElseThrow(), "ops-1", "Too much");
            Call.AWAITING_APPROVAL.send(belay);

            store.service = (request, key) -> {
                throw ToolFailure.http(429, Map.of("Retry-After", List.of("60")), "");
            };
            Call.DEFERRED.send(belay);

            store.service = (request, key) -> {
                throw new SocketTimeoutException();
            };
            Call.UNKNOWN.send(belay);
            Call.NEEDS_REVIEW.send(belay);

            store.service = (request, key) -> copy(live, copy);
            assertThat(Call.RUNNING.send(belay).isDone()).isTrue();
        }
        return copy;
    }

    private static String copy(Path ledger, Path target) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + ledger);
                PreparedStatement vacuum = connection.prepareStatement("VACUUM INTO ?")) {
            vacuum.setString(1, target.toString());
            vacuum.execute();
            return "copied";
        }
    }
}
