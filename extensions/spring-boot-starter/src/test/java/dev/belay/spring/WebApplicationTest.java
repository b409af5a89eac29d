package dev.belay.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.validation.Constraint;
import jakarta.validation.ConstraintValidator;
import jakarta.validation.ConstraintValidatorContext;
import jakarta.validation.Payload;
import jakarta.validation.constraints.NotBlank;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.MDC;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** One whole application, with a web server, Spring Security, the actuator and the console. */
class WebApplicationTest {
    private static ConfigurableApplicationContext context;

    @TempDir
    static Path directory;

    private final HttpClient browser =
            HttpClient.newBuilder().cookieHandler(new CookieManager()).build();

    @EnableAutoConfiguration
    @Import({Desk.class, Customers.class})
    static class Application {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().permitAll())
                    .httpBasic(Customizer.withDefaults())
                    .build();
        }

        @Bean
        InMemoryUserDetailsManager users() {
            return new InMemoryUserDetailsManager(
                    User.withUsername("ops-1")
                            .password("{noop}dummy")
                            .roles("BELAY_OPERATOR")
                            .build(),
                    User.withUsername("audit-1")
                            .password("{noop}dummy")
                            .roles("BELAY_VIEWER")
                            .build(),
                    User.withUsername("customer-1")
                            .password("{noop}dummy")
                            .roles("USER")
                            .build());
        }
    }

    static class Customers {
        final Set<String> known = Set.of("C1");
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Constraint(validatedBy = KnownCheck.class)
    @interface Known {
        String message() default "is not a customer";

        Class<?>[] groups() default {};

        Class<? extends Payload>[] payload() default {};
    }

    record KnownCheck(Customers customers) implements ConstraintValidator<Known, String> {
        @Override
        public boolean isValid(String id, ConstraintValidatorContext context) {
            return customers.known.contains(id);
        }
    }

    static class Desk {
        final List<String> refundedAs = new CopyOnWriteArrayList<>();

        @Tool("Say on whose behalf tools run")
        @ReadOnly
        public List<String> whoAmI() {
            var user = SecurityContextHolder.getContext().getAuthentication();
            return List.of(user == null ? "nobody" : user.getName(), String.valueOf(MDC.get("request")));
        }

        @Tool("Find a customer, later")
        @ReadOnly
        public CompletableFuture<@NotBlank String> find(String name) {
            return CompletableFuture.completedFuture(name.equals("known") ? "C1" : "");
        }

        @Tool("Refund a customer")
        @SideEffect(approval = true)
        public void refund(@Known String customer) {
            refundedAs.add(whoAmI().get(0));
        }
    }

    @BeforeAll
    static void start() {
        context = Apps.start(
                Application.class,
                "server.address=127.0.0.1",
                "server.port=0",
                "spring.datasource.url=jdbc:sqlite::memory:",
                "management.endpoint.health.show-details=always",
                "belay.ledger=" + directory.resolve("belay.db"),
                "belay.console.enabled=true");
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @Test
    void aToolSeesItsCallersUserAndMdcAndTheNextDoesNot() {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("customer-1", ""));
        MDC.put("request", "r-9");
        try {
            assertThat(Apps.call(context, "whoAmI", "{}").output()).contains("[\"customer-1\",\"r-9\"]");
        } finally {
            SecurityContextHolder.clearContext();
            MDC.clear();
        }
        assertThat(Apps.call(context, "whoAmI", "{}").output()).contains("[\"nobody\",\"null\"]");
    }

    @Test
    void aConstraintsValidatorIsGivenBeans() {
        assertThat(refund("C2").failureClass()).contains(FailureClass.INVALID_INPUT);
        assertThat(refund("C1").status()).isEqualTo(Outcome.Status.AWAITING_APPROVAL);
    }

    @Test
    void aFuturesValueIsValidatedAsItIsWithoutSpring() {
        assertThat(Apps.call(context, "find", "{\"name\":\"known\"}").output()).contains("\"C1\"");
        assertThat(Apps.call(context, "find", "{\"name\":\"other\"}").failureClass())
                .contains(FailureClass.INVALID_OUTPUT);
    }

    @Test
    void theActuatorHasHealthAndMetrics() throws Exception {
        refund("C1");

        assertThat(send("audit-1", to("/actuator/health/belay")).body())
                .contains("\"status\":\"UP\"", "\"ledger\":\"available\"", "AWAITING_APPROVAL", "\"Recovery\":{");
        assertThat(context.getBean(MeterRegistry.class).get("belay.calls").counters().stream()
                        .mapToDouble(Counter::count)
                        .sum())
                .isPositive();
    }

    @Test
    void onlyTheConsolesRolesMayOpenIt() throws Exception {
        assertThat(browser.send(to("/belay/").build(), HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(401);
        assertThat(send("customer-1", to("/belay/")).statusCode()).isEqualTo(401);
        assertThat(send("audit-1", to("/belay/")).statusCode()).isEqualTo(200);
    }

    @Test
    void anOperatorApprovesInTheConsoleWithItsOwnFormToken() throws Exception {
        String id = refund("C1").operationId().orElseThrow();
        String path = "/belay/operations/" + id;
        String page = send("ops-1", to(path)).body();
        String form = "action=approve&" + field(page, "revision");
        List<String> refundedAs = context.getBean(Desk.class).refundedAs;

        assertThat(send("ops-1", post(path, form)).statusCode()).isEqualTo(403);
        assertThat(refundedAs).isEmpty();

        assertThat(send("ops-1", post(path, form + "&" + field(page, "csrf"))).statusCode())
                .isEqualTo(303);
        assertThat(refundedAs)
                .as("the tool must not have the operator's rights")
                .containsExactly("nobody");
        assertThat(context.getBean(Belay.class).operations().history(id).toString())
                .contains("ops-1");
    }

    @Test
    void theRestOfTheApplicationKeepsSpringsFormProtection() throws Exception {
        assertThat(send("ops-1", post("/belayed", "")).statusCode()).isEqualTo(403);
    }

    private static Outcome refund(String customer) {
        return Apps.call(context, "refund", "{\"customer\":\"" + customer + "\"}");
    }

    private static String field(String page, String name) {
        Matcher value =
                Pattern.compile("name=\"" + name + "\" value=\"([^\"]*)\"").matcher(page);
        assertThat(value.find()).as(page).isTrue();
        return name + "=" + value.group(1);
    }

    private static HttpRequest.Builder to(String path) {
        return HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path));
    }

    private static HttpRequest.Builder post(String path, String form) {
        return to(path).header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(form));
    }

    private HttpResponse<String> send(String user, HttpRequest.Builder request) throws Exception {
        String login = Base64.getEncoder().encodeToString((user + ":dummy").getBytes(StandardCharsets.UTF_8));
        return browser.send(
                request.header("Authorization", "Basic " + login).build(), HttpResponse.BodyHandlers.ofString());
    }
}
