package dev.belay.mcp.server;

import dev.belay.Belay;
import dev.belay.Caller;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Serves the bank over standard input and output, and adds a line to a file for each effect. */
final class BankProcess {
    private BankProcess() {}

    public static void main(String[] args) throws Exception {
        Path ledger = Path.of(args[0], "ledger.db");
        Bank bank = new Bank();
        bank.afterEffect = () -> {
            try {
                Files.writeString(
                        Path.of(args[0], "effects"),
                        bank.effects.remove(0) + "\n",
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        try (Belay belay = Belay.builder().ledger(ledger).tools(bank).build();
                BelayMcpServer server = BelayMcpServer.builder(belay).build()) {
            server.serveStdio(Caller.conversation("desktop"));
        }
    }
}
