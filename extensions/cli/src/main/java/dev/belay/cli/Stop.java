package dev.belay.cli;

import dev.belay.LedgerException;
import dev.belay.spi.ExceptionLog;

/** Ends a command with a message and an exit code. */
final class Stop extends RuntimeException {
    static final int REFUSED = 1;
    static final int USAGE = 2;
    static final int NOT_FOUND = 3;
    static final int LEDGER = 4;
    static final int PARTLY_ERASED = 5;
    static final int OTHER = 70;

    private static final long serialVersionUID = 1L;

    final int exitCode;

    Stop(int exitCode, String message) {
        super(message, null, false, false);
        this.exitCode = exitCode;
    }

    static Stop from(Exception error) {
        if (error instanceof Stop stop) {
            return stop;
        }
        ExceptionLog.log("The command failed", error);
        String message = String.valueOf(error.getMessage());
        if (error instanceof LedgerException failure) {
            String doubt = failure.mayHaveCommitted() ? " The change may have been recorded: check with 'show'." : "";
            return new Stop(LEDGER, message + doubt);
        }
        if (error instanceof IllegalArgumentException) {
            return new Stop(USAGE, message);
        }
        return new Stop(
                OTHER,
                "Unexpected " + error.getClass().getName() + ". For details, run java with"
                        + " -Dorg.slf4j.simpleLogger.log.dev.belay.exceptions=debug");
    }
}
