package dev.belay.console;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The built-in login: a link's token is exchanged for a session, and so leaves the address bar at once. */
final class TokenLogin implements ConsoleAuthenticator {
    private static final String USER = "dev.belay.console.user";

    private final Map<ConsoleUser, String> tokens = new ConcurrentHashMap<>();

    String tokenFor(ConsoleUser user) {
        return tokens.computeIfAbsent(user, any -> Tokens.next());
    }

    void signIn(HttpServletRequest request) {
        String offered = Objects.requireNonNullElse(request.getParameter("token"), "");
        ConsoleUser user = tokens.entrySet().stream()
                .filter(entry -> Tokens.match(entry.getValue(), offered))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        401, "This link is not valid", "A login link lasts until the console stops. Use its latest."));
        // Opening one's link again, as in a second tab, must not spoil the forms that are open in the first.
        if (authenticate(request).filter(user::equals).isPresent()) {
            return;
        }
        HttpSession earlier = request.getSession(false);
        if (earlier != null) {
            earlier.invalidate();
        }
        request.getSession().setAttribute(USER, user);
    }

    /** A page from before the latest sign-in has a stale form token, so the browser's word that the form is ours counts too. */
    static void signOut(Visit visit) {
        if (!"same-origin".equals(visit.request().getHeader("Sec-Fetch-Site"))) {
            visit.requireOwnForm();
        }
        visit.request().getSession().invalidate();
    }

    @Override
    public Optional<ConsoleUser> authenticate(HttpServletRequest request) {
        return Optional.ofNullable(request.getSession(false)).map(session -> (ConsoleUser) session.getAttribute(USER));
    }
}
