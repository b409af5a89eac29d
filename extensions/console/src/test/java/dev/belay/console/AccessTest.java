package dev.belay.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.belay.Belay;
import dev.belay.Caller;
import jakarta.servlet.http.HttpServlet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessTest {
    private Cases cases;
    private Belay belay;
    private BelayConsole console;
    private String id;
    private String page;

    @BeforeEach
    void start(@TempDir Path directory) {
        cases = new Cases(directory);
        belay = cases.belay;
        console = BelayConsole.builder(belay).start();
        id = cases.approval("R-1");
        page = "operations/" + id;
    }

    @AfterEach
    void stop() {
        console.close();
        cases.close();
    }

    @Test
    void showsAndDoesNothingWithoutALogin() {
        console.loginUrl(ConsoleUser.operator("ops-1"));
        Client stranger = new Client(console.url());

        assertThat(console.url()).hasHost("127.0.0.1");
        assertThat(List.of("", "health", page, "login", "login?token=", "login?token=wrong", "?q=R-1"))
                .map(stranger::get)
                .allSatisfy(response -> {
                    assertThat(response.statusCode()).isEqualTo(401);
                    assertThat(response.body()).doesNotContain("R-1");
                });
        assertThat(stranger.act(cases.get(id), "action=approve").statusCode()).isEqualTo(401);
        assertThat(cases.tools.books).isEmpty();
    }

    @Test
    void exchangesALinkForASessionUntilSignOut() {
        Client client = new Client(console.url());

        URI link = console.loginUrl(ConsoleUser.operator("ops-1"));
        HttpResponse<String> inbox = client.get(link.toString());

        assertThat(inbox.uri()).isEqualTo(console.url());
        assertThat(inbox.previousResponse()
                        .orElseThrow()
                        .headers()
                        .firstValue("Set-Cookie")
                        .orElseThrow())
                .contains("HttpOnly", "SameSite=Lax");
        assertThat(inbox.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe", "script-src");
        assertThat(inbox.headers().firstValue("Cache-Control")).contains("no-store");

        assertThat(client.post("logout", "").join().statusCode()).isEqualTo(403);
        client.post("logout", "csrf=" + client.formToken("")).join();
        assertThat(client.get("").statusCode()).isEqualTo(401);
    }

    @Test
    void honoursALinkOnlyAtTheConsoleThatMadeIt() {
        try (BelayConsole console = BelayConsole.builder(belay).start()) {
            URI login = console.loginUrl(ConsoleUser.operator("ops-1"));
            Client client = new Client(this.console.url());

            assertThat(client.get(login.toString()).statusCode()).isEqualTo(200);
            assertThat(client.get("").statusCode()).isEqualTo(401);
            assertThat(client.get("login?" + login.getQuery()).statusCode()).isEqualTo(401);
        }
    }

    @Test
    void refusesAFormThatIsNotThisSessions() {
        Client client = Client.signedIn(console, ConsoleUser.operator("ops-1"));
        String anothers =
                Client.signedIn(console, ConsoleUser.operator("ops-2")).formToken(page);
        String approve = "action=approve&revision=" + cases.get(id).revision();

        assertThat(client.post(page, approve).join().statusCode()).isEqualTo(403);
        assertThat(client.post(page, approve + "&csrf=" + anothers).join().statusCode())
                .isEqualTo(403);
        client.get(page + "?" + approve + "&csrf=" + client.formToken(page));
        assertThat(cases.signedSteps(id)).isEmpty();
    }

    @Test
    void letsAViewerLookButNotAct() {
        Client viewer = Client.signedIn(console, ConsoleUser.viewer("auditor"));

        assertThat(viewer.get(page).body()).contains("480.5").doesNotContain("value=\"approve\"");
        assertThat(viewer.act(cases.get(id), "action=approve").body()).contains("A viewer cannot act");
        assertThat(cases.signedSteps(id)).isEmpty();
    }

    @Test
    void letsOnlyAnOperatorOfThatTenantEraseAndOnlyOnceConfirmed() {
        String paid =
                cases.payment(Caller.conversation("chat").withTenant("acme").withPrincipal("ann"), "Ann", 50);
        cases.belay.operations().approve(paid, "ops-2");
        String erase = "operations/" + paid + "/erase";

        Map.of(ConsoleUser.viewer("audit-1"), 403, ConsoleUser.operator("ops-1").withTenant("globex"), 404)
                .forEach((user, status) -> {
                    Client client = Client.signedIn(console, user);
                    assertThat(List.of(
                                    client.get(erase),
                                    client.post(erase, "confirmed=yes&csrf=" + client.formToken(""))
                                            .join()))
                            .allMatch(response -> response.statusCode() == status);
                });
        Client operator = Client.signedIn(console, ConsoleUser.operator("ops-1").withTenant("acme"));
        assertThat(operator.post(erase, "confirmed=yes").join().statusCode()).isEqualTo(403);
        assertThat(operator.post(erase, "csrf=" + operator.formToken("")).join().body())
                .contains("has to be confirmed");
        assertThat(cases.get(paid).arguments()).isPresent();

        operator.post(erase, "confirmed=yes&csrf=" + operator.formToken("")).join();
        assertThat(cases.get(paid).arguments()).isEmpty();
    }

    @Test
    void keepsAScopedUserToOneTenant() {
        String own = cases.approval("globex", "G-1", "late");
        Client client = Client.signedIn(console, ConsoleUser.operator("ops-1").withTenant("globex"));

        assertThat(client.get("").body()).contains(own, "<strong>1</strong>").doesNotContain("<strong>2</strong>");
        assertThat(List.of("", "?tenant=acme", "?state=all", "?q=R-1", "?q=chat-1"))
                .allSatisfy(path -> assertThat(client.get(path).body()).doesNotContain(id));
        assertThat(client.get("health").body()).contains("<strong>1</strong>").doesNotContain("payments");
        assertThat(client.get(page).statusCode()).isEqualTo(404);
        assertThat(client.post(page, "action=approve&revision=1&csrf=" + client.formToken(""))
                        .join()
                        .statusCode())
                .isEqualTo(404);
        assertThat(client.act(cases.get(own), "action=decline").body())
                .contains("Declined.")
                .doesNotContain(id);
        assertThat(cases.signedSteps(id)).isEmpty();
    }

    @Test
    void answersOnlyToItsOwnNames() throws IOException {
        assertThat(ask(console, "/", "localhost:1234")).startsWith("HTTP/1.1 401");
        assertThat(ask(console, "/", "[::1]")).startsWith("HTTP/1.1 401");
        assertThat(ask(console, "/", "other.example")).startsWith("HTTP/1.1 403");
        assertThat(ask(console, "/", "127.0.0.1.example")).startsWith("HTTP/1.1 403");
    }

    @Test
    void worksBehindAProxyAtItsPublicUrl() throws IOException {
        URI url = URI.create("https://ops.example/belay");
        try (BelayConsole proxied = BelayConsole.builder(belay).publicUrl(url).start()) {
            URI link = proxied.loginUrl(ConsoleUser.viewer("auditor"));

            assertThat(link.toString()).startsWith(url + "/login?token=");
            assertThat(ask(proxied, link.getPath() + "?" + link.getQuery(), "ops.example"))
                    .contains("303", "Location: /belay/\r\n", "Secure", "Path=/belay");
        }
    }

    @Test
    void mountsInTheApplicationsServerUnderItsLogin() throws Exception {
        Map<String, ConsoleUser> staff = Map.of("dummy-session", ConsoleUser.operator("ops-9"));
        HttpServlet servlet = BelayConsole.builder(belay)
                .authenticator(request ->
                        Optional.ofNullable(request.getHeader("X-Session")).map(staff::get))
                .servlet();
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        ServletContextHandler application = new ServletContextHandler("/shop", ServletContextHandler.SESSIONS);
        application.addServlet(servlet, "/belay/*");
        server.setHandler(application);
        server.start();
        try {
            URI base = server.getURI().resolve("/shop/belay/");
            Client client = new Client(base, "X-Session", "dummy-session");

            assertThat(new Client(base).get("").statusCode()).isEqualTo(401);
            assertThat(client.get("/shop/belay").body())
                    .contains("\"/shop/belay/" + page)
                    .doesNotContain("Sign out");
            assertThat(client.act(cases.get(id), "action=approve").body()).contains("Approved.");
            assertThat(cases.signedSteps(id)).containsExactly("APPROVED ops-9");
        } finally {
            server.stop();
        }
    }

    @Test
    void turnsEveryoneAwayWhenTheAuthenticatorFails() {
        ConsoleAuthenticator broken = request -> {
            throw new IllegalStateException("canary");
        };
        try (BelayConsole own =
                BelayConsole.builder(belay).authenticator(broken).start()) {
            HttpResponse<String> response = new Client(own.url()).get("");

            assertThat(response.statusCode()).isEqualTo(500);
            assertThat(response.body()).doesNotContain("canary", "R-1");
            assertThatIllegalStateException().isThrownBy(() -> own.loginUrl(ConsoleUser.viewer("auditor")));
        }
    }

    @Test
    void refusesSettingsThatCannotWork() {
        BelayConsole.Builder builder = BelayConsole.builder(belay);

        assertThatIllegalStateException().isThrownBy(builder::servlet).withMessageContaining("authenticator");
        assertThatIllegalStateException()
                .isThrownBy(builder.port(console.port())::start)
                .withMessageContaining("port " + console.port());
        assertThatIllegalArgumentException().isThrownBy(() -> builder.publicUrl(URI.create("ops.example")));
        assertThatIllegalArgumentException().isThrownBy(() -> ConsoleUser.operator(" "));
    }

    /** The JDK's client does not let a caller choose the Host header. */
    private static String ask(BelayConsole target, String path, String host) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), target.port())) {
            String request = "GET " + path + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
