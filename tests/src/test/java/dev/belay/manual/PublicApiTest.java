package dev.belay.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.belay.Breaker;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.Policy;
import dev.belay.TaskReport;
import dev.belay.spi.ToolEffect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class PublicApiTest {
    private static final Path ROOT = Path.of(System.getProperty("belay.root"));
    private static final ObjectMapper JSON = new ObjectMapper().registerModules(new Jdk8Module(), new JavaTimeModule());

    @Test
    void noExtensionUsesCoresInternals() throws IOException {
        List<Path> sources = ManualTest.files(".java").stream()
                .filter(file -> ROOT.relativize(file).toString().matches("extensions\\b.*\\bsrc.main.java\\b.*"))
                .toList();

        assertThat(sources).isNotEmpty();
        for (Path source : sources) {
            assertThat(Files.readAllLines(source))
                    .as("%s may use only the public API and dev.belay.spi", source)
                    .noneMatch(line -> line.contains("dev.belay.internal"));
        }
    }

    @Test
    void valuesAreWrittenAsJsonAsTheFirstReleaseWroteThem() throws IOException {

        String released = """
                [{"outcome":{"tool":"pay", "status":"BLOCKED", "effect":"APPLIED", "failureClass":"DENIED",
                  "operationId":"id", "output":"1", "message":"No", "retryable":true, "attemptsRemaining":2,
                  "deadlineRemaining":3.0, "retryAfter":4.0, "completedAt":0.0, "blockedBy":"other",
                   "nextAction":"TRY_LATER", "done":false}, "askedAgain":false, "repaired":true,
                  "confirmedLate":false, "fulfilled":true},
                 {"id":"id", "tool":"pay", "caller":{"unnamed":false}, "state":"UNKNOWN", "arguments":null,
                  "output":null, "message":null, "key":null, "owner":"", "failureClass":null, "attempts":1,
                  "attemptRunning":false, "notBefore":null, "approvedBy":null, "workerRequested":false,
                  "reconcilable":false, "retryRefusal":null, "reported":false, "repeatOf":null, "traceId":null,
                  "createdAt":0.0, "since":0.0, "expiresAt":null, "revision":0},
                 {"failureClass":"TRANSIENT", "effect":"UNKNOWN", "retryable":true, "retryAfter":null},
                 {"maxAttempts":3, "deadline":30.0, "backoffBase":0.5, "backoffCap":10.0,
                  "runsOnCallerThread":false},
                 {"enabled":true, "failuresInARow":5, "failuresInWindow":10, "window":20, "delay":5.0,
                  "maxJitter":15.0, "probeTimeout":30.0},
                 {"kind":"READ_ONLY", "keyTtl":0.0, "approval":false, "singleChange":false, "fallback":false,
                  "dependency":"", "scopes":[], "owner":"",  "readOnly":true}]
                """;

        assertHasAllOf(JSON.readTree(JSON.writeValueAsString(values())), JSON.readTree(released));
    }

    /** A later release may add properties. */
    private static void assertHasAllOf(JsonNode today, JsonNode released) {
        if (released.isArray()) {
            for (int i = 0; i < released.size(); i++) {
                assertHasAllOf(today.path(i), released.get(i));
            }
        } else if (released.isObject()) {
            released.forEachEntry((name, value) -> assertHasAllOf(today.path(name), value));
        } else {
            assertThat(today).isEqualTo(released);
        }
    }

    @Test
    void valuesThatAreMadeAlikeAreEqual() {
        assertThat(values()).isEqualTo(values()).hasSameHashCodeAs(values());
        assertThat(outcome().toBuilder().build()).isEqualTo(outcome());
        assertThat(outcome().toBuilder().output(null).build()).isNotEqualTo(outcome());
        assertThat(Policy.defaults().onCallerThread()).isNotEqualTo(Policy.defaults());
    }

    @Test
    void anOutcomeWithNoNextActionGetsTheUsualOne() {
        Outcome.Builder invalid =
                Outcome.builder(Status.FAILED, Effect.NOT_APPLIED).failureClass(FailureClass.INVALID_INPUT);

        assertThat(invalid.build().nextAction()).isEqualTo(NextAction.STOP);
        assertThat(invalid.attemptsRemaining(1).build().nextAction()).isEqualTo(NextAction.FIX_ARGUMENTS);
    }

    private static List<Object> values() {
        return List.of(
                TaskReport.Entry.builder(outcome()).repaired(true).build(),
                Operation.builder("id", "pay", Caller.conversation("c"), OperationState.UNKNOWN)
                        .attempts(1)
                        .build(),
                Failure.unknown(FailureClass.TRANSIENT),
                Policy.defaults(),
                Breaker.defaults(),
                ToolEffect.readOnly());
    }

    private static Outcome outcome() {
        return Outcome.builder(Status.BLOCKED, Effect.APPLIED)
                .tool("pay")
                .failureClass(FailureClass.DENIED)
                .operationId("id")
                .output("1")
                .message("No")
                .retryable(true)
                .attemptsRemaining(2)
                .deadlineRemaining(Duration.ofSeconds(3))
                .retryAfter(Duration.ofSeconds(4))
                .completedAt(Instant.EPOCH)
                .blockedBy("other")
                .nextAction(NextAction.TRY_LATER)
                .build();
    }
}
