package dev.belay.console;

import dev.belay.Activity;
import dev.belay.OperationState;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lays activity out as stacked bars, in a drawing that is 10 units wide for each bar and 100 high. */
final class Chart {
    private static final int SLOT = 10;
    private static final double HEIGHT = 100;
    /** One doubt among thousands of successes must still be seen. */
    private static final double THINNEST = 1;

    private static final DateTimeFormatter LABEL =
            DateTimeFormatter.ofPattern("d MMM HH:mm", Locale.ENGLISH).withZone(ZoneOffset.UTC);

    private final List<Activity> steps;
    final long top;

    enum Span {
        HOUR("Hour", Duration.ofMinutes(2), 30),
        DAY("Day", Duration.ofHours(1), 24),
        WEEK("Week", Duration.ofHours(6), 28);

        final String label;
        final Duration step;
        private final int bars;

        Span(String label, Duration step, int bars) {
            this.label = label;
            this.step = step;
            this.bars = bars;
        }

        /** Reaches back to a round time, so that each bar starts at one. */
        Duration periodUntil(Instant now) {
            return step.multipliedBy(bars - 1L).plusMillis(now.toEpochMilli() % step.toMillis());
        }
    }

    /** From the bottom of a bar to its top. */
    enum Series {
        SUCCEEDED("Succeeded", Tone.GOOD),
        NOT_APPLIED("Not applied", Tone.WAIT),
        IN_DOUBT("In doubt or review", Tone.DOUBT),
        OPEN("Waiting or running", Tone.ASK);

        final String label;
        final Tone tone;

        Series(String label, Tone tone) {
            this.label = label;
            this.tone = tone;
        }

        long count(Activity step) {
            return Stream.of(OperationState.values())
                    .filter(state -> of(state) == this)
                    .mapToLong(step::count)
                    .sum();
        }

        private static Series of(OperationState state) {
            return switch (state) {
                case SUCCEEDED -> SUCCEEDED;
                case FAILED, UNDONE -> NOT_APPLIED;
                case UNKNOWN, NEEDS_REVIEW -> IN_DOUBT;
                case AWAITING_APPROVAL, RUNNING, DEFERRED, ACCEPTED -> OPEN;
            };
        }
    }

    record Block(Series series, long count, float y, float height) {}

    record Bar(String from, int x, List<Block> blocks) {}

    record Total(Series series, String count) {}

    Chart(List<Activity> steps) {
        this.steps = steps;
        long tallest = steps.stream()
                .mapToLong(step -> step.counts().values().stream()
                        .mapToLong(Long::longValue)
                        .sum())
                .max()
                .orElse(0);
        // The next round number above the tallest bar, and an even one, so that the middle line has a whole label.
        long unit = 2;
        while (unit * 10 <= tallest) {
            unit *= 10;
        }
        top = (tallest / unit + 1) * unit;
    }

    long middle() {
        return top / 2;
    }

    int width() {
        return steps.size() * SLOT;
    }

    List<String> ticks() {
        return Stream.of(0, steps.size() / 2, steps.size() - 1).map(this::label).toList();
    }

    long total(Series series) {
        return steps.stream().mapToLong(series::count).sum();
    }

    List<Total> totals() {
        return Stream.of(Series.values())
                .map(series -> new Total(series, String.format(Locale.ROOT, "%,d", total(series))))
                .toList();
    }

    List<Bar> bars() {
        return IntStream.range(0, steps.size())
                .mapToObj(i -> new Bar(label(i), i * SLOT + 1, stack(steps.get(i))))
                .toList();
    }

    private String label(int step) {
        return LABEL.format(steps.get(step).from());
    }

    private List<Block> stack(Activity step) {
        List<Block> blocks = new ArrayList<>();
        double y = HEIGHT;
        for (Series series : Series.values()) {
            long count = series.count(step);
            double height = count == 0 ? 0 : Math.max(THINNEST, HEIGHT * count / top);
            y -= height;
            blocks.add(new Block(series, count, (float) y, (float) height));
        }
        return blocks;
    }
}
