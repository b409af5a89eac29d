package dev.belay.console;

import dev.belay.Activity;
import dev.belay.Backlog;
import dev.belay.Caller;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.Operations;
import dev.belay.Page;
import dev.belay.console.internal.Situation;
import dev.belay.console.internal.Visible;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * One request of a signed-in user. Pages find operations only through it, so a tenant's scope is applied in one place.
 *
 * @param base the path that the console is mounted at, with no slash at its end
 * @param now when the request arrived, by the ledger's clock
 */
record Visit(
        HttpServletRequest request,
        String base,
        ConsoleUser user,
        boolean canSignOut,
        Operations operations,
        Instant now) {
    private static final String FORM_TOKEN = "dev.belay.console.formToken";

    /** A parameter without the white space that pasting brings along; empty if there is none. */
    String parameter(String name) {
        return Visible.trimmed(Objects.requireNonNullElse(request.getParameter(name), ""));
    }

    String search() {
        return parameter("q");
    }

    boolean onInbox() {
        return !onHealth() && !onTools();
    }

    boolean onTools() {
        return "/tools".equals(request.getPathInfo());
    }

    boolean onHealth() {
        return "/health".equals(request.getPathInfo());
    }

    boolean isOperator() {
        return user.role() == ConsoleUser.Role.OPERATOR;
    }

    boolean isScoped() {
        return user.tenant() != null;
    }

    void requireOperator() {
        if (!isOperator()) {
            throw new Refusal(403, "A viewer cannot act", "Ask for the operator's role.");
        }
    }

    String link(String operationId) {
        return base + "/operations/" + operationId;
    }

    /** The inbox's address, with those of the parameters that have a value. */
    String inbox(Map<String, String> parameters) {
        return parameters.entrySet().stream()
                .filter(each -> !each.getValue().isEmpty())
                .map(each -> each.getKey() + "=" + URLEncoder.encode(each.getValue(), StandardCharsets.UTF_8))
                .collect(Collectors.joining("&", base + "/?", ""));
    }

    String operationsOf(Caller person) {
        return inbox(new TreeMap<>(Map.of(
                "state",
                "all",
                "principal",
                person.principal().orElse(""),
                "tenant",
                person.tenant().orElse(""))));
    }

    Situation situation(Operation operation) {
        return new Situation(operations, operation, now);
    }

    /** These are of the same conversation, and so of the same tenant. */
    List<Operation> related(Operation operation) {
        return operations.related(operation.id());
    }

    /** Another tenant's operation looks like one that does not exist. */
    Optional<Operation> find(String id) {
        return operations
                .get(id)
                .filter(operation ->
                        !isScoped() || operation.caller().tenant().equals(Optional.ofNullable(user.tenant())));
    }

    Page<Operation> list(OperationQuery query) {
        String tenant = user.tenant();
        return operations.list(tenant == null ? query : query.withTenant(tenant));
    }

    Backlog backlog() {
        return operations.backlog(user.tenant());
    }

    List<Activity> activity(Duration period, Duration step) {
        return operations.activity(user.tenant(), period, step);
    }

    /** The secret in each of this session's forms, which a page from another site cannot know. */
    String formToken() {
        HttpSession session = request.getSession();
        if (session.getAttribute(FORM_TOKEN) instanceof String token) {
            return token;
        }
        String token = Tokens.next();
        session.setAttribute(FORM_TOKEN, token);
        return token;
    }

    void requireOwnForm() {
        if (!Tokens.match(formToken(), parameter("csrf"))) {
            throw new Refusal(403, "That form has expired", "Nothing was done. Open the page again, and repeat it.");
        }
    }
}
