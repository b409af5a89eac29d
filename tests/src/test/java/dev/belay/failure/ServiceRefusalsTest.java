package dev.belay.failure;

import static dev.belay.failure.ScriptedService.DROP;
import static dev.belay.failure.ScriptedService.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.failure.HttpClientsTest.Client;
import feign.FeignException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a service's 4xx settles, and what the model reads of it. */
class ServiceRefusalsTest extends ScriptedToolsFixture {
    private static final String JSON = "Content-Type: application/json";
    private static final String CLOSED = "{\"detail\":\"Return R1 is closed\",\"trace\":\"tulip7\"}";

    @RegisterExtension
    final ScriptedService service = new ScriptedService();

    @BeforeEach
    void explainThePaymentService() {
        kit.configure(builder -> builder.explainRefusalsOf("payments"));
        shop.does(entry -> Client.JDK.sendOnce(service.uri()));
    }

    @ParameterizedTest
    @EnumSource(names = {"JDK", "OKHTTP", "SPRING", "WEB_CLIENT", "FEIGN", "JERSEY", "RETROFIT", "GOOGLE", "AWS"})
    void theExplanationIsGivenOnlyForTheDependencyThatIsNamed(Client client) {
        service.answers(reply(422, CLOSED, JSON));
        shop.does(entry -> client.sendOnce(service.uri()));

        Outcome outcome = call("pay");

        assertThat(outcome.effect()).isEqualTo(Effect.NOT_APPLIED);
        assertThat(outcome.message()).contains("Return R1 is closed");
        assertThat(history(outcome)).doesNotContain("R1 is closed");
        assertThat(call("quote").message()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"title":"Invalid","errors":[{"detail":"must be positive","pointer":"#/age"}]} | Invalid;#/age: must be positive
            {"message":"Validation Failed","errors":[{"field":"title","code":"missing"}]}  | Validation Failed;title: missing
            {"error":{"message":"No such charge","request_log_url":"tulip7"}}              | No such charge
            {"errors":{"email":["is taken","is too long"]}}                                | email: is taken;email: is too long
            {"detail":[{"loc":["body","qty"],"msg":"Field required"}]}                     | body.qty: Field required
            {"error":"invalid_grant","error_description":"Expired"}                        | Expired
            {"id":7}                                                                       |
            <html>tulip7</html>                                                            |
            """)
    void theUsualShapesOfAnExplanationAreRead(String body, String lines) {
        service.answers(reply(400, body, JSON));

        assertThat(call("pay").message().orElse(null)).isEqualTo(lines == null ? null : lines.replace(';', '\n'));
    }

    @ParameterizedTest
    @CsvSource({"401", "500", "302"})
    void otherResponsesAreNotExplained(int status) {
        service.answers(reply(status, CLOSED, JSON));

        assertThat(call("pay").message().orElse("")).doesNotContain("R1");
    }

    @Test
    void theModelReadsItInTheToolRoleAlone() {
        service.answers(reply(422, CLOSED, JSON));
        kit.model().calls("pay", ARGUMENTS).says("That return is closed.");

        kit.chat("Refund R1");

        assertThat(kit.model().lastRequest().messages())
                .filteredOn(message -> message.toString().contains("R1 is closed"))
                .extracting(message -> message.type().name())
                .containsExactly("TOOL_EXECUTION_RESULT");
    }

    @Test
    void aClientsExceptionThatIsDeclaredShowsNoUrlAndIsStillThrottledOrInDoubt() {
        kit.configure(builder -> builder.rejectOn(FeignException.class));
        shop.does(entry -> Client.FEIGN.sendOnce(service.uri()));

        service.answers(reply(429, ""), reply(404, ""));
        Outcome refused = call("checkOut");
        assertThat(refused.effect()).isEqualTo(Effect.NOT_APPLIED);
        assertThat(refused.message()).contains("HTTP 404");
        assertThat(service.requests()).isEqualTo(2);

        service.answers(reply(500, ""));
        assertThat(call("checkOut").effect()).isEqualTo(Effect.UNKNOWN);
        service.answers(DROP);
        assertThat(call("checkOut").effect()).isEqualTo(Effect.UNKNOWN);
    }

    @Test
    void aConflictOnTheFirstRequestUnderAKeyIsFinal() {
        service.answers(reply(409, "{\"message\":\"Already refunded\"}", JSON));

        Outcome outcome = call("charge");

        assertThat(outcome.effect()).isEqualTo(Effect.NOT_APPLIED);
        assertThat(outcome.failureClass()).contains(FailureClass.CONFLICT);
        assertThat(service.requests()).isOne();
    }

    @Test
    void aConflictOnALaterRequestMayBeTheFirstOneStillRunning() {
        service.answers(DROP, reply(409, ""), reply(200, "{}"));

        assertThat(call("charge").status()).isEqualTo(Outcome.Status.SUCCEEDED);
        assertThat(service.requests()).isEqualTo(3);
    }
}
