package dev.belay.console;

import dev.belay.spi.ExceptionLog;
import jakarta.servlet.SessionTrackingMode;
import jakarta.servlet.http.HttpServlet;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Set;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.SessionHandler;
import org.eclipse.jetty.http.HttpCookie;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The console's own server. No other class uses Jetty, so an application that mounts the servlet can do without it. */
final class EmbeddedServer {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedServer.class);
    private static final Duration IDLE_SESSION = Duration.ofHours(8);

    private final Server server;
    private final ServerConnector connector;

    /** Returns once it listens. */
    EmbeddedServer(InetSocketAddress address, @Nullable URI publicUrl, HttpServlet servlet) {
        QueuedThreadPool threads = new QueuedThreadPool(32, 2);
        threads.setName("belay-console");
        server = new Server(threads);
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        // Behind a proxy, only the browser knows the scheme and the host.
        http.setRelativeRedirectAllowed(true);
        connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(http));
        connector.setHost(address.getAddress().getHostAddress());
        connector.setPort(address.getPort());
        server.addConnector(connector);

        ServletContextHandler context = new ServletContextHandler(ServletContextHandler.SESSIONS);
        String path = publicUrl == null ? "/" : publicUrl.getPath();
        context.setContextPath(path.equals("/") ? path : path.substring(0, path.length() - 1));
        context.addServlet(servlet, "/*");
        configure(
                context.getSessionHandler(),
                publicUrl != null && publicUrl.getScheme().equals("https"));
        server.setHandler(context);
        try {
            server.start();
        } catch (Exception e) {
            stop();
            throw new IllegalStateException(
                    "The console cannot listen on " + connector.getHost() + ", port " + address.getPort()
                            + ". If the port is taken, choose another, or 0 for any free one.",
                    e);
        }
    }

    private static void configure(SessionHandler sessions, boolean https) {
        // Cookies ignore ports, so two consoles on one host would otherwise sign each other's users out.
        sessions.setSessionCookie("belay-" + Tokens.next().substring(0, 8));
        sessions.setSessionTrackingModes(Set.of(SessionTrackingMode.COOKIE));
        sessions.setHttpOnly(true);
        sessions.setSecureCookies(https);
        // Lax lets a link in an alert open its operation. Nothing that a link can ask for changes the ledger.
        sessions.setSameSite(HttpCookie.SameSite.LAX);
        sessions.setMaxInactiveInterval((int) IDLE_SESSION.toSeconds());
    }

    int port() {
        return connector.getLocalPort();
    }

    URI url() {
        String host = connector.getHost();
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port() + "/");
    }

    void stop() {
        try {
            server.stop();
        } catch (Exception e) {
            ExceptionLog.warn(LOG, "The console did not stop cleanly", e);
        }
    }
}
