package dev.belay.mcp.server;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.Principal;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Wrapper;
import org.apache.catalina.startup.Tomcat;

/** Tomcat on loopback, behind a relay that can cut a connection. A header stands in for the application's login. */
final class Site implements AutoCloseable {
    static final String USER = "X-Test-User";

    private static final Logger TOMCAT_LOG = Logger.getLogger("org.apache");

    private final Tomcat tomcat = new Tomcat();
    private final ServerSocket relay = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicBoolean cut = new AtomicBoolean();
    private volatile HttpServlet servlet;

    @SuppressWarnings("serial")
    Site(Path directory) throws IOException, LifecycleException {
        TOMCAT_LOG.setLevel(Level.SEVERE);
        tomcat.setBaseDir(directory.toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Wrapper front = Tomcat.addServlet(tomcat.addContext("", null), "front", new HttpServlet() {
            @Override
            protected void service(HttpServletRequest request, HttpServletResponse response)
                    throws ServletException, IOException {
                servlet.service(loggedIn(request), response);
            }
        });
        front.setAsyncSupported(true);
        front.addMapping("/mcp");
        tomcat.start();
        threads.execute(this::accept);
    }

    private static HttpServletRequest loggedIn(HttpServletRequest request) {
        String user = request.getHeader(USER);
        return new HttpServletRequestWrapper(request) {
            @Override
            public Principal getUserPrincipal() {
                return user == null ? null : () -> user;
            }
        };
    }

    void deploy(HttpServlet next) {
        if (servlet != null) {
            servlet.destroy();
        }
        servlet = next;
    }

    String url() {
        return "http://127.0.0.1:" + relay.getLocalPort() + "/mcp";
    }

    /** Closes the connection on which the server next writes, in place of passing that on. */
    void cutNextReply() {
        cut.set(true);
    }

    private void accept() {
        try {
            while (true) {
                Socket host = relay.accept();
                Socket server =
                        new Socket(relay.getInetAddress(), tomcat.getConnector().getLocalPort());
                host.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                threads.execute(() -> pass(host, server, () -> false));
                threads.execute(() -> pass(server, host, () -> cut.getAndSet(false)));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private static void pass(Socket from, Socket to, BooleanSupplier cut) {
        try (from;
                to) {
            byte[] bytes = new byte[8192];
            int count;
            while ((count = from.getInputStream().read(bytes)) >= 0 && !cut.getAsBoolean()) {
                to.getOutputStream().write(bytes, 0, count);
            }
        } catch (IOException closed) {
            // The other direction has ended the connection.
        }
    }

    @Override
    public void close() throws IOException, LifecycleException {
        deploy(null);
        relay.close();
        tomcat.stop();
        tomcat.destroy();
        threads.shutdown();
    }
}
