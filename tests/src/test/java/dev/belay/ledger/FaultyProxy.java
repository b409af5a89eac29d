package dev.belay.ledger;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** A TCP proxy in front of PostgreSQL that can break a connection at its COMMIT, or fall silent. */
final class FaultyProxy implements AutoCloseable {
    /** The end of a transaction, as a driver that does not prepare statements sends it. */
    private static final String COMMIT = "COMMIT\0";

    private static final String READY_AND_IDLE = "Z\0\0\0\5I";

    private final InetAddress loopback = InetAddress.getLoopbackAddress();
    private final ServerSocket listener = new ServerSocket(0, 50, loopback);
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final Queue<Socket> starved = new ConcurrentLinkedQueue<>();
    private final Queue<Fault> faults = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> delays = new ConcurrentLinkedQueue<>();
    private volatile boolean silent;

    private record Fault(String text, Consumer<HeldCommit> action) {}

    FaultyProxy(int serverPort) throws IOException {
        Threads.start(() -> {
            while (true) {
                link(listener.accept(), new Socket(loopback, serverPort));
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Holds back the next commit and hands it over; then cuts off its client, unknown to the server. */
    void atNextCommit(Consumer<HeldCommit> fault) {
        atNextCommitOf("", fault);
    }

    /** The same, for the next commit that is sent together with this text. */
    void atNextCommitOf(String text, Consumer<HeldCommit> fault) {
        faults.add(new Fault(text, fault));
    }

    /** Holds back the next commit while the action runs, and then passes it on unharmed. */
    void beforeNextCommit(Runnable delay) {
        delays.add(delay);
    }

    /** From now on, keeps connections open and passes nothing on. */
    void fallSilent() {
        silent = true;
    }

    /** Ends the silence, and the connections that lost something in it. */
    void comeBack() throws IOException {
        silent = false;
        for (Socket socket = starved.poll(); socket != null; socket = starved.poll()) {
            if (!socket.isClosed() && !socket.isOutputShutdown()) {
                socket.shutdownOutput();
            }
        }
    }

    /** A commit that has not reached the server, and whose reply will not reach the client. */
    record HeldCommit(Socket server, String request, CompletableFuture<Boolean> answered) {
        void send() {
            write(server, request);
        }

        /** Lets the server make the writes and take their locks, and returns what is left to send. */
        HeldCommit sendAllButTheCommit() {
            int end = request.indexOf(COMMIT);
            write(server, request.substring(0, end));
            return new HeldCommit(server, request.substring(end), answered);
        }

        void sendAndAwaitReply() {
            send();
            answered.join();
        }
    }

    private void link(Socket client, Socket server) throws IOException {
        sockets.addAll(List.of(client, server));
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        AtomicReference<HeldCommit> held = new AtomicReference<>();
        Threads.start(() -> {
            try (client) {
                for (String request = read(client); request != null; request = read(client)) {
                    Fault fault = request.contains(COMMIT) ? faults.peek() : null;
                    if (fault != null && request.contains(fault.text()) && faults.remove(fault)) {
                        held.set(new HeldCommit(server, request, new CompletableFuture<>()));
                        fault.action().accept(held.get());
                        return false;
                    }
                    Runnable delay = request.contains(COMMIT) ? delays.poll() : null;
                    if (delay != null) {
                        delay.run();
                    }
                    pass(request, server);
                }
                server.close();
                return true;
            }
        });
        Threads.start(() -> {
            for (String reply = read(server); reply != null; reply = read(server)) {
                if (held.get() == null) {
                    pass(reply, client);
                } else if (reply.endsWith(READY_AND_IDLE) || reply.contains("SERROR")) {
                    held.get().answered().complete(true);
                }
            }
            client.close();
            return true;
        });
    }

    private void pass(String bytes, Socket to) {
        if (silent) {
            starved.add(to);
        } else {
            write(to, bytes);
        }
    }

    private static String read(Socket from) throws IOException {
        byte[] buffer = new byte[65_536];
        int length = from.getInputStream().read(buffer);
        return length < 0 ? null : new String(buffer, 0, length, StandardCharsets.ISO_8859_1);
    }

    private static void write(Socket to, String bytes) {
        try {
            to.getOutputStream().write(bytes.getBytes(StandardCharsets.ISO_8859_1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
