package dev.belay.spi;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one channel for full exceptions: the logger {@code dev.belay.exceptions}. Their messages can hold arguments,
 * results and secrets, so every other log line names only the class. Thread-safe.
 */
public final class ExceptionLog {
    private static final Logger LOG = LoggerFactory.getLogger("dev.belay.exceptions");

    private ExceptionLog() {}

    /** Logs the whole exception at DEBUG, which is off unless the application asks for it. */
    public static void log(String what, Throwable error) {
        LOG.debug(what, error);
    }

    /** Warns with the exception's class alone, and sends the rest to the exceptions' channel. */
    public static void warn(Logger log, String what, Throwable error) {
        log.warn(
                "{}: {}. Enable DEBUG on dev.belay.exceptions for details.",
                what,
                error.getClass().getName());
        log(what, error);
    }
}
