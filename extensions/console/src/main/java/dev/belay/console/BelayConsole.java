package dev.belay.console;

import dev.belay.Belay;
import jakarta.servlet.http.HttpServlet;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A web page on which an operator sees what is stuck, and settles it. It listens on loopback, and always needs a login.
 * Thread-safe. Close it before its {@link Belay}.
 *
 * <pre>{@code
 * BelayConsole console = BelayConsole.builder(belay).port(8090).start();
 * System.out.println(console.loginUrl(ConsoleUser.operator("ops-1")));
 * }</pre>
 *
 * <p>Each form carries the revision that it showed, and a token that is bound to the session. The cookie is {@code
 * HttpOnly} and {@code SameSite=Lax}, and {@code Secure} under an {@code https} public URL. No page is cached or loads
 * an outside asset, and a request whose {@code Host} is neither loopback nor the public URL's is refused.
 *
 * <p>Lists, and searches for a whole value, read an index, so their cost does not grow with the settled past.
 * Everything else is read within these bounds:
 *
 * <ul>
 *   <li>A search for part of a value, or for what needs a person, reads about 1,000 operations for each page, open ones
 *       first.
 *   <li>A count leaves out what needs nobody if there are at most 200 operations in that state. With more, all of them
 *       count.
 *   <li>The reasons why operations were not applied come from the latest 200.
 *   <li>The Tools page reads the latest 500 open and 500 settled operations.
 * </ul>
 */
public final class BelayConsole implements AutoCloseable {
    private final EmbeddedServer server;
    private final URI url;
    private final ConsoleAuthenticator authenticator;

    private BelayConsole(EmbeddedServer server, URI url, ConsoleAuthenticator authenticator) {
        this.server = server;
        this.url = url;
        this.authenticator = authenticator;
    }

    /** Begins to configure a console for a {@code Belay} that has a ledger. */
    public static Builder builder(Belay belay) {
        return new Builder(Objects.requireNonNull(belay, "belay"));
    }

    /** The inbox's address, which ends in a slash. An operation's page is at {@code operations/ID} below it. */
    public URI url() {
        return url;
    }

    /** The port that it listens on. */
    public int port() {
        return server.port();
    }

    /**
     * A link that signs its bearer in as this user, until the console is closed. Treat it as a password.
     *
     * @throws IllegalStateException if the application has an authenticator of its own
     */
    public URI loginUrl(ConsoleUser user) {
        if (authenticator instanceof TokenLogin login) {
            return url.resolve("login?token=" + login.tokenFor(user));
        }
        throw new IllegalStateException("This console uses the application's authenticator, so it has no login links");
    }

    @Override
    public void close() {
        server.stop();
    }

    /** Configures a console. Not thread-safe. */
    public static final class Builder {
        private final Belay belay;
        private InetAddress address = InetAddress.getLoopbackAddress();
        private int port;
        private @Nullable URI publicUrl;
        private @Nullable ConsoleAuthenticator authenticator;

        private Builder(Belay belay) {
            this.belay = belay;
        }

        /** Sets the port. The default, 0, takes any free one. */
        public Builder port(int port) {
            if (port < 0 || port > 65_535) {
                throw new IllegalArgumentException("The port must be from 0 to 65535, but is " + port);
            }
            this.port = port;
            return this;
        }

        /** Listens here instead of on loopback. The console speaks plain HTTP, so put a TLS proxy in front of it. */
        public Builder address(InetAddress address) {
            this.address = Objects.requireNonNull(address, "address");
            return this;
        }

        /**
         * Sets the address that browsers use, such as {@code https://ops.example.com/belay}. Its host is then accepted
         * besides loopback's names. A proxy must pass the path on unchanged.
         */
        public Builder publicUrl(URI url) {
            boolean web = "https".equals(url.getScheme()) || "http".equals(url.getScheme());
            if (!web || url.getHost() == null || url.getQuery() != null || url.getFragment() != null) {
                throw new IllegalArgumentException(
                        "The public URL must be like https://ops.example.com/belay, with no query or fragment");
            }
            publicUrl = url.getPath().endsWith("/") ? url : URI.create(url + "/");
            return this;
        }

        /** Uses the application's own authentication instead of login links. */
        public Builder authenticator(ConsoleAuthenticator authenticator) {
            this.authenticator = Objects.requireNonNull(authenticator, "authenticator");
            return this;
        }

        /**
         * Starts a server of the console's own.
         *
         * @throws IllegalStateException if it cannot listen, or there is no ledger
         */
        public BelayConsole start() {
            if (publicUrl == null && !address.isLoopbackAddress()) {
                throw new IllegalStateException("A console that listens beyond loopback must know the name by which"
                        + " browsers reach it. Add publicUrl(...) to its builder.");
            }
            ConsoleAuthenticator login = authenticator == null ? new TokenLogin() : authenticator;
            EmbeddedServer server = new EmbeddedServer(new InetSocketAddress(address, port), publicUrl, servlet(login));
            return new BelayConsole(server, publicUrl == null ? server.url() : publicUrl, login);
        }

        /**
         * The console as a servlet for the application's own server, which must have sessions. Map it to a prefix such
         * as {@code /belay/*}. The port and the address play no part.
         *
         * @throws IllegalStateException if there is no authenticator, or no ledger
         */
        public HttpServlet servlet() {
            if (authenticator == null) {
                throw new IllegalStateException(
                        "A mounted console relies on the application's login. Add authenticator(...) to its builder.");
            }
            return servlet(authenticator);
        }

        private HttpServlet servlet(ConsoleAuthenticator login) {
            Routes routes = new Routes(belay, login);
            return new ConsoleServlet(routes, publicUrl == null ? null : publicUrl.getHost());
        }
    }
}
