package dev.belay.internal.store;

import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.ClockOffset;
import dev.belay.internal.operation.Moment;
import dev.belay.spi.TimeSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;

/** Reads the ledger's wall clock together with this machine's monotonic clock. Thread-safe. */
public final class LedgerClock {
    private static final String BOOT = bootId();

    private final Ledger ledger;
    private final TimeSource time;

    public LedgerClock(Ledger ledger, TimeSource time) {
        this.ledger = ledger;
        this.time = time;
    }

    Moment now() {
        Instant wall = ledger.now();
        return new Moment(wall, ClockOffset.of(BOOT, wall, time.nanoTime()));
    }

    /** On Linux all processes of one boot share the monotonic clock. Elsewhere only this JVM's readings are compared. */
    private static String bootId() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        } catch (IOException notLinux) {
            return UUID.randomUUID().toString();
        }
    }
}
