package dev.belay.benchmarks.speed;

import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.util.ListStatistics;

/** What a case measured: each side's calls a second in each of its turns, and the ratio within each pair of turns. */
record Score(Case of, ListStatistics belay, ListStatistics baseline, ListStatistics pairs) {
    static final String HEADING = """
            | Case                    |     Belay, calls/s |  Baseline, calls/s |        Ratio | Target |
            |-------------------------|-------------------:|-------------------:|-------------:|--------|""";

    private static final double CONFIDENCE = 0.95;

    /** Takes the throughputs of consecutive iterations of a {@link Duel}, from the one with this number. */
    static Score of(Case measured, int first, List<Double> throughputs) {
        Score score = new Score(measured, new ListStatistics(), new ListStatistics(), new ListStatistics());
        for (int i = 0; i < throughputs.size(); i += 2) {
            boolean belayFirst = Duel.isBelays(first + i);
            double belay = throughputs.get(belayFirst ? i : i + 1);
            double baseline = throughputs.get(belayFirst ? i + 1 : i);
            score.belay.addValue(belay);
            score.baseline.addValue(baseline);
            score.pairs.addValue(belay / baseline);
        }
        return score;
    }

    double ratio() {
        return belay.getMean() / baseline.getMean();
    }

    /** Half the width of the ratio's confidence interval. */
    double error() {
        return pairs.getMeanErrorAt(CONFIDENCE);
    }

    boolean meetsTarget() {
        return ratio() >= of.target();
    }

    String row() {
        return String.format(
                Locale.ROOT,
                "| %-23s | %18s | %18s | %5.2f ± %.2f | %.1f, %s |",
                of.name(),
                rate(belay),
                rate(baseline),
                ratio(),
                error(),
                of.target(),
                meetsTarget() ? "met" : "missed");
    }

    String tsv() {
        return String.format(Locale.ROOT, "%s\t%.3f", of.name(), ratio());
    }

    private static String rate(ListStatistics side) {
        return String.format(Locale.ROOT, "%,.0f ± %,.0f", side.getMean(), side.getMeanErrorAt(CONFIDENCE));
    }
}
