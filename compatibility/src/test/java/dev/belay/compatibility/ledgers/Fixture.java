package dev.belay.compatibility.ledgers;

import dev.belay.Belay;
import dev.belay.Operation;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Collectors;

/** A ledger of format 1, and a listing of what release 0.1.0 showed of each operation in it. */
enum Fixture {
    SQLITE(false, false),
    SQLITE_ENCRYPTED(false, true),
    POSTGRES(true, false),
    POSTGRES_ENCRYPTED(true, true);

    final boolean postgres;
    final boolean encrypted;

    Fixture(boolean postgres, boolean encrypted) {
        this.postgres = postgres;
        this.encrypted = encrypted;
    }

    Path ledger(Path directory) {
        return file(directory, postgres ? ".sql" : ".db");
    }

    Path listing(Path directory) {
        return file(directory, ".txt");
    }

    private Path file(Path directory, String extension) {
        return directory.resolve(name().toLowerCase(Locale.ROOT).replace('_', '-') + extension);
    }

    /** A line of the listing. */
    static String describe(Call call, String id, Belay belay) {
        String shown = belay.operations().get(id).map(Fixture::describe).orElse("not shown");
        String history = belay.operations().history(id).stream()
                .map(entry -> entry.kind()
                        + entry.actor().map(actor -> " by " + actor).orElse(""))
                .collect(Collectors.joining(", "));
        return call.name() + " " + id + " " + shown + " [" + history + "]";
    }

    private static String describe(Operation operation) {
        return String.join(
                " ",
                operation.tool(),
                operation.state().name(),
                operation.createdAt().toString(),
                "conversation=" + operation.caller().conversationId(),
                "tenant=" + operation.caller().tenant().orElse(""),
                "principal=" + operation.caller().principal().orElse(""),
                "key=" + operation.key().orElse(""),
                "attempts=" + operation.attempts(),
                "reported=" + operation.reported(),
                "arguments=" + operation.arguments().orElse(""),
                "output=" + operation.output().orElse(""));
    }
}
