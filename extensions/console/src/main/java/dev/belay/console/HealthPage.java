package dev.belay.console;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.belay.Belay;
import dev.belay.DependencyHealth;
import dev.belay.Limits;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.console.internal.Times;
import dev.belay.console.internal.Wording;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code health.html} shows: failing background work, outcomes over time, and each dependency's breaker and limits. */
final class HealthPage {
    private static final int MOST_ENDINGS = 200;

    final Visit visit;
    final Chart chart;
    private final Chart.Span span;
    private final Instant now;
    private final Belay belay;

    record Tab(String name, String label, boolean selected) {}

    record Dependency(String name, Badge badge, String attempts, List<String> notes, List<String> limits) {}

    record Failing(String work, String length, String since, String failure) {}

    HealthPage(Visit visit, Belay belay) {
        this.visit = visit;
        this.belay = belay;
        now = visit.now();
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

    List<Tile> tiles() {
        return Tile.all(visit, "");
    }

    /** Why the period's latest operations were not applied, since a decline is no sign of ill health. */
    List<Badge> endings() {
        Instant from = now.minus(span.periodUntil(now));
        OperationQuery latest = OperationQuery.all()
                .withStates(OperationState.FAILED, OperationState.UNDONE)
                .withNewestFirst(true);
        Map<Badge, Long> counts = visit.list(latest.withLimit(MOST_ENDINGS)).items().stream()
                .filter(operation -> !operation.createdAt().isBefore(from))
                .collect(groupingBy(operation -> Badge.of(visit.situation(operation)), LinkedHashMap::new, counting()));
        return counts.entrySet().stream()
                .sorted(Map.Entry.<Badge, Long>comparingByValue().reversed())
                .map(each -> new Badge(
                        each.getKey().label() + ": " + each.getValue(),
                        each.getKey().tone()))
                .toList();
    }

    String endingsHeading() {
        return chart.total(Chart.Series.NOT_APPLIED) > MOST_ENDINGS
                ? "Of the latest " + MOST_ENDINGS + " not applied"
                : "Of those not applied";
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
                .map(each -> new Dependency(
                        each.dependency(), badge(each), attempts(each.lastHour()), notes(each), limits(each)))
                .toList();
    }

    /** A breaker opens only for passing faults, so a closed one does not show that all is well. */
    private static Badge badge(DependencyHealth health) {
        DependencyHealth.Attempts recent = health.lastHour();
        return switch (health.breaker()) {
            case OPEN -> new Badge("Calls are refused", Tone.BAD);
            case HALF_OPEN -> new Badge("Trying one call", Tone.DOUBT);
            case CLOSED, OFF -> {
                if (recent.failed() == 0) {
                    yield recent.total() == 0
                            ? new Badge("No recent calls", Tone.WAIT)
                            : new Badge("Working", Tone.GOOD);
                }
                yield recent.failed() * 2 >= recent.total()
                        ? new Badge("Failing", Tone.BAD)
                        : new Badge("Some failures", Tone.DOUBT);
            }
        };
    }

    private static String attempts(DependencyHealth.Attempts recent) {
        if (recent.total() == 0) {
            return "No attempts in the last hour";
        }
        return String.format(
                Locale.ROOT,
                "%,d of %s failed in the last hour",
                recent.failed(),
                Wording.count(recent.total(), "attempt"));
    }

    private List<String> notes(DependencyHealth health) {
        List<String> notes = new ArrayList<>();
        DependencyHealth.Attempts recent = health.lastHour();
        recent.lastFailure()
                .ifPresent(last -> notes.add("The last failure was " + Times.between(last.at(), now) + " ago: "
                        + Wording.cause(last.failureClass()) + "."));
        recent.retryAfter()
                .ifPresent(end ->
                        notes.add("It asked for a wait (Retry-After) that ends in " + Times.between(now, end) + "."));
        health.nextProbe()
                .ifPresent(probe -> notes.add("One call will be let through in " + Times.between(now, probe) + "."));
        health.pausedUntil()
                .ifPresent(end -> notes.add("All calls are held back for " + Times.between(now, end) + "."));
        notes.add(
                switch (health.breaker()) {
                    case CLOSED -> "Its breaker lets calls through.";
                    case OPEN, HALF_OPEN -> "Its breaker is open.";
                    case OFF -> "It has no breaker.";
                });
        notes.add(
                health.shared()
                        ? "The breaker and limits are shared by all workers; the counts are this process's."
                        : "As this process sees it.");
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
