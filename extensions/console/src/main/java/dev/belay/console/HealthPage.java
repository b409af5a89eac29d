package dev.belay.console;

import dev.belay.Belay;
import dev.belay.DependencyHealth;
import dev.belay.Limits;
import dev.belay.console.internal.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What {@code health.html} shows: failing background work, outcomes over time, and each dependency's breaker and limits. */
final class HealthPage {
    final Visit visit;
    final Chart chart;
    private final Chart.Span span;
    private final Instant now;
    private final Belay belay;

    record Tab(String name, String label, boolean selected) {}

    record Dependency(String name, Badge badge, List<String> notes, List<String> limits) {}

    record Failing(String work, String length, String since, String failure) {}

    HealthPage(Visit visit, Belay belay) {
        this.visit = visit;
        this.belay = belay;
        now = visit.operations().now();
        span = Stream.of(Chart.Span.values())
                .filter(each -> each.name().equalsIgnoreCase(visit.parameter("span")))
                .findFirst()
                .orElse(Chart.Span.DAY);
        chart = new Chart(visit.activity(span.periodUntil(now), span.step));
    }

    String title() {
        return "Health";
    }

    List<Tab> tabs() {
        return Stream.of(Chart.Span.values())
                .map(each -> new Tab(each.name().toLowerCase(Locale.ROOT), each.label, each == span))
                .toList();
    }

    List<Failing> failing() {
        return belay.backgroundHealth().stream()
                .flatMap(each -> each.failingSince().stream()
                        .map(since -> new Failing(
                                each.work(),
                                Times.between(since, now),
                                Times.exact(since),
                                each.failure().orElse(""))))
                .toList();
    }

    List<Dependency> dependencies() {
        return belay.health().stream()
                .map(each -> new Dependency(each.dependency(), breaker(each), notes(each), limits(each)))
                .toList();
    }

    private static Badge breaker(DependencyHealth health) {
        return switch (health.breaker()) {
            case CLOSED -> new Badge("Closed: calls go through", Tone.GOOD);
            case OPEN -> new Badge("Open: calls are refused", Tone.BAD);
            case HALF_OPEN -> new Badge("Half open: probing", Tone.DOUBT);
            case OFF -> new Badge("No breaker", Tone.WAIT);
        };
    }

    private List<String> notes(DependencyHealth health) {
        List<String> notes = new ArrayList<>();
        health.nextProbe().ifPresent(probe -> notes.add("Next probe in " + Times.between(now, probe)));
        health.pausedUntil().ifPresent(end -> notes.add("Paused at its own request for " + Times.between(now, end)));
        notes.add(health.shared() ? "Shared by all workers" : "As this process sees it");
        return notes;
    }

    private static List<String> limits(DependencyHealth health) {
        List<String> lines = new ArrayList<>();
        health.limits().ifPresent(limits -> {
            DependencyHealth.Usage usage = health.usage();
            Limits.Caps total = limits.total();
            total.requests().ifPresent(rate -> lines.add(usage.requests() + " of " + rate(rate, "requests")));
            total.tokens().ifPresent(rate -> lines.add(usage.tokens() + " of " + rate(rate, "tokens")));
            total.concurrency().ifPresent(most -> lines.add(usage.inFlight() + " of " + most + " in flight"));
            Limits.Caps tenant = limits.perTenant();
            tenant.requests().ifPresent(rate -> lines.add("Each tenant: " + rate(rate, "requests")));
            tenant.tokens().ifPresent(rate -> lines.add("Each tenant: " + rate(rate, "tokens")));
            tenant.concurrency().ifPresent(most -> lines.add("Each tenant: " + most + " in flight"));
            limits.retryBudget()
                    .ifPresent(budget -> lines.add("Retries: " + Math.round(budget.share() * 100) + "% of requests"));
            lines.add(usage.waiting() + " waiting, with room for " + limits.queueLength());
        });
        return lines;
    }

    private static String rate(Limits.Rate rate, String unit) {
        String period = rate.period().toString().substring("PT".length()).toLowerCase(Locale.ROOT);
        return rate.amount() + " " + unit + " every " + period;
    }
}
