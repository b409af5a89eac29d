package dev.belay.spi;

import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;

/**
 * Connects Belay to a metrics library; {@code belay-micrometer} and {@code belay-opentelemetry} implement it. Belay
 * decides what is measured, and asks once for each series, of which there is a bounded number. An implementation, and
 * what it returns, must be thread-safe.
 */
public interface Meters {
    /** Returns what adds to a counter. */
    LongConsumer counter(Series series);

    /** Returns what records a duration. */
    Consumer<Duration> timer(Series series);

    /**
     * Registers a gauge.
     *
     * @param reading gives {@code NaN} while the value is not known
     * @return what removes the gauge, when the {@code Belay} closes
     */
    Runnable gauge(Series series, DoubleSupplier reading);

    /**
     * A metric with one set of label values. Immutable.
     *
     * @param name such as {@code belay.calls}
     * @param unit {@code s} for seconds; empty for a plain number
     * @param description one sentence
     * @param labels the same keys for every series of a name
     */
    record Series(String name, String unit, String description, Map<String, String> labels) {
        public Series {
            labels = Map.copyOf(labels);
        }
    }
}
