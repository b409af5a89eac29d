package dev.belay.mcp.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.mcp.server.Host.Result;
import dev.belay.mcp.server.Host.Revision;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ServletTest extends Served {
    static final Map<String, Object> YES = Map.of("action", "accept", "content", Map.of("confirm", true));

    private static final Map<String, Object> BOB = Map.of("to", "Bob", "amount", 10);
    private static final Map<String, Object> REWORDED = Map.of("to", "Robert", "amount", 10);
    private static final Map<String, Object> ACCOUNT = Map.of("account", "A1");
    private static final String INITIALIZE = """
            {"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},\
            "clientInfo":{"name":"test","version":"1"}}}""";

    @ParameterizedTest
    @EnumSource
    void aCallSentAgainAfterACutStreamPaysOnce(Revision revision) {
        Host host = host(revision, "ann");
        cutAfterNextEffect();
        assertThatThrownBy(() -> host.call("pay", BOB)).isInstanceOf(RuntimeException.class);
        assertThat(bank.effects).hasSize(1);

        Result again = host(revision, "ann").call("pay", BOB);

        assertThat(again.status()).isEqualTo("ALREADY_DONE");
        assertThat(again.isError()).isFalse();
        assertThat(again.text()).startsWith("[belay-note]").contains("receipt-1");
        assertThat(bank.effects).containsExactly("pay Bob 10");
    }

    @ParameterizedTest
    @EnumSource
    void aRewordingAfterALostResultIsHeldBackUntilTheHostHasChecked(Revision revision) {
        Host lost = host(revision, "ann");
        cutAfterNextEffect();
        assertThatThrownBy(() -> lost.call("pay", BOB)).isInstanceOf(RuntimeException.class);

        Host host = host(revision, "ann");
        Result blocked = host.call("pay", REWORDED);
        assertThat(blocked.isError()).isTrue();
        assertThat(blocked.text()).contains("RELATED_SUCCESS_UNSEEN", "side_effect_status: APPLIED");
        assertThat(host.call("pay", REWORDED).status()).isEqualTo("BLOCKED");
        assertThat(bank.effects).hasSize(1);

        assertThat(host.check(blocked.id()).text()).contains("receipt-1");
        assertThat(host.call("pay", REWORDED).status()).isEqualTo("SUCCEEDED");
    }

    @ParameterizedTest
    @EnumSource
    void oneUserNeverSeesAnothersResult(Revision revision) {
        Map<String, Object> sameChat = Map.of("dev.belay/conversation", "c-1");
        Result anns = host(revision, "ann").call("pay", BOB, sameChat);

        Host eve = host(revision, "eve");
        for (String control : List.of("check_operation", "repeat_operation", "withdraw_operation")) {
            assertThat(eve.call(control, Map.of("operation_id", anns.id()), sameChat)
                            .text())
                    .contains("no such operation")
                    .doesNotContain("receipt-1");
        }
        assertThat(eve.call("pay", BOB, sameChat).text()).endsWith("receipt-2");
    }

    @ParameterizedTest
    @EnumSource
    void aFailureAndADoubtAreErrorsAndACheckShowsNoExceptionsText(Revision revision) {
        bank.afterEffect = () -> {
            throw new IllegalStateException("password=hunter2");
        };
        Host host = host(revision, "ann");

        Result payment = host.call("pay", BOB);

        assertThat(payment.effect()).isEqualTo("UNKNOWN");
        assertThat(List.of(payment, host.call("memo", Map.of("text", "a")), host.check(payment.id())))
                .allMatch(Result::isError)
                .noneMatch(result -> result.text().contains("hunter2"));
    }

    @ParameterizedTest
    @EnumSource
    void argumentsAreBelaysToRead(Revision revision) {
        Host host = host(revision, "ann");
        assertThat(host.call("pay", Map.of("amount", 1)).text()).contains("FIX_ARGUMENTS");
        host.call("pay", Map.of("to", "Bob", "amount", new BigDecimal("12345678901234567.89")));
        assertThat(bank.effects).containsExactly("pay Bob 12345678901234567.89");
    }

    @ParameterizedTest
    @EnumSource
    void onlyTheNamedToolsAreServedWithTheirHints(Revision revision) {
        deploy(BelayMcpServer.builder(belay).only("pay", "memo"));
        Host host = host(revision, "ann");
        List<String> hints = new ArrayList<>();
        for (JsonNode tool : host.tools()) {
            hints.add(tool.get("name").asText() + " " + tool.at("/annotations/readOnlyHint") + " "
                    + tool.at("/annotations/idempotentHint"));
        }
        assertThat(hints)
                .containsExactlyInAnyOrder(
                        "pay false false",
                        "memo true true",
                        "check_operation false false",
                        "repeat_operation false false",
                        "withdraw_operation false false");
        assertThatThrownBy(() -> host.call("orderCard", Map.of())).isInstanceOf(RuntimeException.class);
        assertThat(bank.effects).isEmpty();
        assertThatThrownBy(() -> BelayMcpServer.builder(belay).only("pya").build())
                .hasMessageContaining("no tool 'pya'");
    }

    @ParameterizedTest
    @EnumSource
    void theUsersYesRunsTheCallOnce(Revision revision) {
        List<String> questions = new ArrayList<>();
        Host host = host(revision, "ann", question -> {
            questions.add(question);
            return YES;
        });

        Result result = host.call("closeAccount", ACCOUNT);

        assertThat(result.status()).isEqualTo("SUCCEEDED");
        assertThat(result.text()).endsWith("receipt-1");
        assertThat(host.call("closeAccount", Map.of("account", "a-1")).status()).isEqualTo("BLOCKED");
        assertThat(host.call("closeAccount", ACCOUNT).status()).isEqualTo("ALREADY_DONE");
        assertThat(questions).singleElement().asString().contains("Close account A1", "- Account: A1");
        assertThat(bank.effects).containsExactly("close A1");
    }

    @ParameterizedTest
    @EnumSource
    void nothingButAYesConfirms(Revision revision) {
        Map<Map<String, Object>, String> statuses = Map.of(
                Map.of("action", "decline"), "FAILED",
                Map.of("action", "accept", "content", Map.of("confirm", false)), "FAILED",
                Map.of("action", "accept", "content", Map.of()), "AWAITING_APPROVAL",
                Map.of("action", "cancel"), "AWAITING_APPROVAL");
        statuses.forEach((answer, status) -> assertThat(host(revision, "ann", question -> answer)
                        .call("closeAccount", ACCOUNT)
                        .status())
                .as("%s", answer)
                .isEqualTo(status));
        assertThat(bank.effects).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void withoutElicitationTheCallWaitsForTheApplication(Revision revision) {
        Host host = host(revision, "ann");
        Result waiting = host.call("closeAccount", ACCOUNT);
        assertThat(waiting.text()).contains("WAIT_FOR_USER");
        assertThat(waiting.isError()).isTrue();
        assertThat(bank.effects).isEmpty();

        belay.confirmations(Caller.conversation("mcp").withPrincipal("ann")).accept(waiting.id());

        assertThat(host.check(waiting.id()).text()).endsWith("receipt-1");
    }

    @Test
    void aNewTurnReportsEarlierSuccessesAndALateCallOfAnOldOneDoesNot() {
        Host host = host(Revision.MODERN, "ann");
        host.call("pay", BOB, turn("t1"));
        assertThat(host.call("pay", REWORDED, turn("t1")).status()).isEqualTo("BLOCKED");
        assertThat(host.call("pay", REWORDED, turn("t2")).status()).isEqualTo("SUCCEEDED");
        assertThat(host.call("pay", Map.of("to", "Rob", "amount", 10), turn("t1"))
                        .status())
                .isEqualTo("BLOCKED");
        assertThat(bank.effects).hasSize(2);
    }

    private static Map<String, Object> turn(String id) {
        return Map.of("x-codex-turn-metadata", Map.of("thread_id", "chat", "turn_id", id));
    }

    @Test
    void aHostsConversationsAreApartWhateverTheirNames() {
        Host host = host(Revision.MODERN, "ann");
        for (String name : List.of("a", "b", "\0", "x".repeat(5000))) {
            assertThat(host.call("pay", BOB, Map.of("openai/session", name)).status())
                    .isEqualTo("SUCCEEDED");
        }
        assertThat(host.call("pay", BOB, Map.of("openai/session", "a")).status())
                .isEqualTo("ALREADY_DONE");
    }

    @Test
    void aSuccessCountsAsReportedAfterAnHour() {
        Host host = host(Revision.MODERN, "ann");
        host.call("pay", BOB);
        clock.advance(Duration.ofMinutes(59));
        assertThat(host.call("pay", REWORDED).status()).isEqualTo("BLOCKED");
        clock.advance(Duration.ofMinutes(1));
        assertThat(host.call("pay", REWORDED).status()).isEqualTo("SUCCEEDED");
    }

    @Test
    void aRestartReportsNothing() {
        host(Revision.MODERN, "ann").call("pay", BOB, turn("t1"));
        deploy(BelayMcpServer.builder(belay));
        Host host = host(Revision.MODERN, "ann");
        assertThat(host.call("pay", REWORDED, turn("t2")).status()).isEqualTo("BLOCKED");
        assertThat(host.call("pay", BOB, turn("t2")).status()).isEqualTo("ALREADY_DONE");
    }

    @Test
    void aRepeatableCallIsTheEarlierOneUntilThatIsReported() {
        Host host = host(Revision.MODERN, "ann");
        host.call("orderCard", Map.of());
        assertThat(host.call("orderCard", Map.of()).status()).isEqualTo("ALREADY_DONE");
        assertThat(host.call("orderCard", Map.of()).status()).isEqualTo("SUCCEEDED");
        assertThat(bank.effects).hasSize(2);
    }

    @Test
    void aRepeatThatIsSentAgainRunsOnce() {
        Host host = host(Revision.MODERN, "ann");
        host.call("pay", BOB);
        Map<String, Object> first = Map.of("operation_id", host.call("pay", BOB).id());
        assertThat(host.call("repeat_operation", first).status()).isEqualTo("SUCCEEDED");
        assertThat(host.call("repeat_operation", first).status()).isEqualTo("ALREADY_DONE");
        assertThat(bank.effects).hasSize(2);
    }

    @Test
    void aCheckLiftsTheBlockOfARequestThatStillWaits() {
        Host host = host(Revision.MODERN, "ann");
        Result first = host.call("lend", Map.of("to", "Bob"));
        assertThat(host.call("lend", Map.of("to", "Cy")).status()).isEqualTo("BLOCKED");
        host.check(first.id());
        assertThat(host.call("lend", Map.of("to", "Cy")).status()).isEqualTo("AWAITING_APPROVAL");
    }

    @Test
    void aCheckOfADoubtDoesNotReportItsLaterSuccess() {
        bank.afterEffect = () -> {
            throw new IllegalStateException();
        };
        Host host = host(Revision.MODERN, "ann");
        Result doubt = host.call("pay", BOB, turn("t1"));
        host.call("check_operation", Map.of("operation_id", doubt.id()), turn("t1"));
        belay.operations().resolve(doubt.id(), Effect.APPLIED, "operator", "On the statement");

        assertThat(host.call("pay", REWORDED, turn("t2")).status()).isEqualTo("BLOCKED");
        assertThat(host.call("pay", REWORDED, turn("t3")).status()).isEqualTo("BLOCKED");
        assertThat(bank.effects).hasSize(1);
    }

    @Test
    void aRequestNeedsAUserAndAnAllowedOrigin() throws Exception {
        assertThat(post(INITIALIZE, "X-None", "").statusCode()).isEqualTo(401);
        String[] page = {Site.USER, "ann", "Origin", "http://127.0.0.1:1"};
        assertThat(post(INITIALIZE, page).statusCode()).isEqualTo(403);
        deploy(BelayMcpServer.builder(belay).allowOrigins("http://127.0.0.1:1"));
        assertThat(post(INITIALIZE, page).statusCode()).isEqualTo(200);
        site.deploy(server.servlet(request -> Optional.of(Caller.conversation("everybody"))));
        assertThat(post(INITIALIZE, page).statusCode()).isEqualTo(500);
    }

    @Test
    void aSessionIsItsOwnersAlone() throws Exception {
        HttpResponse<String> opened = post(INITIALIZE, Site.USER, "ann");
        assertThat(opened.body()).contains("[belay-contract");
        String session = opened.headers().firstValue("Mcp-Session-Id").orElseThrow();
        String ping = "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"ping\"}";
        assertThat(post(ping, Site.USER, "eve", "Mcp-Session-Id", session).statusCode())
                .isEqualTo(404);
        assertThat(post(ping, Site.USER, "ann", "Mcp-Session-Id", session).statusCode())
                .isEqualTo(200);
    }

    private static HttpResponse<String> post(String body, String... headers) throws Exception {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(site.url()))
                                .header("Content-Type", "application/json")
                                .header("Accept", "application/json, text/event-stream")
                                .headers(headers)
                                .POST(HttpRequest.BodyPublishers.ofString(body))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }
}
