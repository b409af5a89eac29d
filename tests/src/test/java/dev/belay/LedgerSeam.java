package dev.belay;

import dev.belay.internal.ledger.Ledger;
import dev.belay.spi.TimeSource;
import java.time.Duration;
import java.util.function.Function;

/** Reaches the builder's package-private seam, for tests that come between Belay and a real ledger. */
public final class LedgerSeam {
    private LedgerSeam() {}

    public static Belay.Builder builderOn(Ledger ledger) {
        return Belay.builder().openLedgerWith(time -> ledger);
    }

    /** Makes a task's mark wait this long on the builder's clock, as it does for a moment on the real one. */
    public static Belay.Builder delayingReports(Belay.Builder builder, Duration delay) {
        return builder.delayReportsBy(delay);
    }

    public static void open(Belay.Builder builder, Function<TimeSource, Ledger> opener) {
        builder.openLedgerWith(opener);
    }
}
