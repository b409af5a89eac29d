package dev.belay.console;

import dev.belay.LedgerException;
import dev.belay.spi.ExceptionLog;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What holds for every request: the Host check, the content policy, and a failure that gives nothing away. */
final class ConsoleServlet extends HttpServlet {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(ConsoleServlet.class);
    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[?(:|0:0:0:0:0:0:0):1]?");
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
            "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none';"
                    + " frame-ancestors 'none'",
            "X-Content-Type-Options",
            "nosniff",
            "Referrer-Policy",
            "same-origin",
            "Cache-Control",
            "no-store");

    private final transient Routes routes;
    private final @Nullable String publicHost;

    ConsoleServlet(Routes routes, @Nullable String publicHost) {
        this.routes = routes;
        this.publicHost = publicHost;
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        HEADERS.forEach(response::setHeader);
        request.setCharacterEncoding("UTF-8");
        answer(request).send(response);
    }

    private Reply answer(HttpServletRequest request) {
        String base = request.getContextPath() + request.getServletPath();
        try {
            requireOwnHost(request.getServerName());
            requireReadable(request);
            return routes.answer(request, base);
        } catch (Refusal refusal) {
            return refusal.page(base);
        } catch (RuntimeException e) {
            ExceptionLog.warn(LOG, "A console request failed", e);
            String advice = "If you asked for an action, it may or may not have been recorded: open the operation again"
                    + " to see. The application's log has more.";
            return e instanceof LedgerException
                    ? new Refusal(503, "The ledger did not answer", advice).page(base)
                    : new Refusal(500, "Something went wrong", advice).page(base);
        }
    }

    /** Another site could point a name of its own at this address, and the browser would then let it read the pages. */
    private void requireOwnHost(String host) {
        if (!LOOPBACK.matcher(host).matches() && !host.equalsIgnoreCase(publicHost)) {
            throw new Refusal(
                    403,
                    "The console does not answer to this name",
                    "Open it through localhost, or give its builder this address as publicUrl.");
        }
    }

    private static void requireReadable(HttpServletRequest request) {
        try {
            request.getParameterMap();
        } catch (RuntimeException e) {
            ExceptionLog.log("A console request's parameters could not be read", e);
            throw Refusal.badRequest("Its parameters are too long, or are not UTF-8.");
        }
    }
}
