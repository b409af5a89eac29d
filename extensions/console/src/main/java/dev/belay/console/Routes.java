package dev.belay.console;

import dev.belay.Belay;
import dev.belay.Operation;
import dev.belay.Operations;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds who is asking, and the page or action that they ask for. */
final class Routes {
    private static final Pattern OPERATION = Pattern.compile("/operations/([0-9a-f-]{36})(/erase)?");
    private static final Map<String, Reply> ASSETS = Map.of(
            "/console.css", Reply.text(200, "text/css", Templates.resource("console.css")),
            "/icon.svg", Reply.text(200, "image/svg+xml", Templates.resource("icon.svg")));

    private final Operations operations;
    private final Belay belay;
    private final ConsoleAuthenticator authenticator;

    Routes(Belay belay, ConsoleAuthenticator authenticator) {
        this.operations = belay.operations();
        this.belay = belay;
        this.authenticator = authenticator;
    }

    Reply answer(HttpServletRequest request, String base) {
        String path = Objects.requireNonNullElse(request.getPathInfo(), "/");
        return switch (request.getMethod()) {
            case "GET", "HEAD" -> get(request, base, path);
            case "POST" -> post(request, base, path);
            default -> throw new Refusal(405, "That method is not allowed", "The console takes GET and POST.");
        };
    }

    private Reply get(HttpServletRequest request, String base, String path) {
        Reply asset = ASSETS.get(path);
        if (asset != null) {
            return asset;
        }
        if (path.equals("/login") && authenticator instanceof TokenLogin login) {
            login.signIn(request);
            return Reply.seeOther(base + "/");
        }
        if (path.equals("/signed-out") && authenticator instanceof TokenLogin) {
            return authenticator.authenticate(request).isPresent()
                    ? Reply.seeOther(base + "/")
                    : render("signed-out", Map.of("base", base, "title", "You are signed out"));
        }
        Visit visit = visit(request, base);
        return switch (path) {
            case "/" -> render("inbox", new InboxPage(visit));
            case "/health" -> render("health", new HealthPage(visit, belay));
            case "/tools" -> render("tools", new ToolsPage(visit));
            default -> {
                Operation operation = operationAt(path, visit);
                yield path.endsWith("/erase")
                        ? render("erase", new ErasePage(visit, operation))
                        : render("operation", new OperationPage(visit, operation, hasToolOf(operation)));
            }
        };
    }

    private Reply post(HttpServletRequest request, String base, String path) {
        if (path.equals("/logout") && authenticator instanceof TokenLogin) {
            if (authenticator.authenticate(request).isPresent()) {
                TokenLogin.signOut(visit(request, base));
            }
            return Reply.seeOther(base + "/signed-out");
        }
        Visit visit = visit(request, base);
        visit.requireOwnForm();
        visit.requireOperator();
        Operation operation = operationAt(path, visit);
        return path.endsWith("/erase")
                ? new ErasePage(visit, operation).submit()
                : new Submission(visit, operation).submit();
    }

    private boolean hasToolOf(Operation operation) {
        return belay.tools().stream().anyMatch(tool -> tool.name().equals(operation.tool()));
    }

    private Visit visit(HttpServletRequest request, String base) {
        boolean builtIn = authenticator instanceof TokenLogin;
        String advice = builtIn
                ? "Open your login link: the one that the console printed when it started."
                : "Sign in to the application as someone who may use its console.";
        ConsoleUser user = authenticator.authenticate(request).orElseThrow(() -> new Refusal(401, "Sign in", advice));
        return new Visit(request, base, user, builtIn, operations, operations.now());
    }

    private static Operation operationAt(String path, Visit visit) {
        Matcher id = OPERATION.matcher(path);
        if (!id.matches()) {
            throw new Refusal(404, "No such page", "Check the address.");
        }
        return visit.find(id.group(1)).orElseThrow(Refusal::noSuchOperation);
    }

    private static Reply render(String template, Object page) {
        return Reply.html(200, Templates.render(template, page));
    }
}
