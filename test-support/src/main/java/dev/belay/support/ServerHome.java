package dev.belay.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A temporary directory and a loopback port for a server. If this user is root, its programs run as another. */
final class ServerHome implements AutoCloseable {
    static final String HOST = "127.0.0.1";
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private final String user;
    private final Path directory;
    private final int port;

    ServerHome() {
        this("postgres");
    }

    ServerHome(String user) {
        this.user = user;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
            directory = Files.createTempDirectory("belay-server-");
            if (ROOT) {
                Files.setOwner(
                        directory,
                        directory
                                .getFileSystem()
                                .getUserPrincipalLookupService()
                                .lookupPrincipalByName(user));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int port() {
        return port;
    }

    String path(String name) {
        return directory.resolve(name).toString();
    }

    /** Returns the file's path. */
    String write(String name, String text) {
        try {
            Path file = Files.writeString(directory.resolve(name), text);
            return Files.setOwner(file, Files.getOwner(directory)).toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Process launch(Path program, String... arguments) {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            command.addAll(List.of(
                    "setpriv",
                    "--reuid=" + user,
                    "--regid=" + (user.equals("nobody") ? "nogroup" : user),
                    "--init-groups"));
        }
        command.add(program.toString());
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        directory.resolve("log").toFile()));
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void run(Path program, String... arguments) {
        if (launch(program, arguments).onExit().join().exitValue() != 0) {
            throw new IllegalStateException(program.getFileName() + " failed:\n" + log());
        }
    }

    String log() {
        try {
            return Files.readString(directory.resolve("log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
