package dev.belay.benchmarks.gauntlet;

import dev.belay.benchmarks.gauntlet.Contender.Kind;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** Every cell's score, as Markdown tables and against Belay's targets. */
record Results(Map<Cell, Score> scores) {
    /**
     * No duplicate and no false report of Belay's making. With keys, 99% of writes outlive a passing fault unaided. With
     * a look-up, 560 tasks in 684 complete. Transactional tools complete as many tasks as keys do.
     */
    boolean meetTheTargets() {
        return belay().duplicatesByClient() == 0
                && belay().falseReports() == 0
                && withKeys().writesCompleted() >= 0.99 * withKeys().writes()
                && withALookUp().completed() * 684L >= withALookUp().tasks() * 560L
                && completedWith(Offer.TRANSACTIONS) >= completedWith(Offer.KEYS);
    }

    String markdown() {
        StringBuilder text = new StringBuilder();
        summary(text);
        text.append(
                "\nEach cell below is duplicates / false reports / tasks completed / sent to a person / requests.\n");
        for (Offer offer : Offer.values()) {
            detail(offer, text);
        }
        return text.append(String.format(
                        Locale.ROOT,
                        "%nBelay caused %d duplicates and %d false reports. With keys, %d of %d writes hit by a passing"
                                + " fault completed with no person. With a look-up, %d of %d tasks completed, and"
                                + " the longest wait for a message was %d s."
                                + " The targets are %s.%n",
                        belay().duplicatesByClient(),
                        belay().falseReports(),
                        withKeys().writesCompleted(),
                        withKeys().writes(),
                        withALookUp().completed(),
                        withALookUp().tasks(),
                        withALookUp().longestWait().toSeconds(),
                        meetTheTargets() ? "met" : "MISSED"))
                .toString();
    }

    private void summary(StringBuilder text) {
        text.append("| Service | Contender | Duplicates by the client | By the network | False reports |")
                .append(" Tasks completed | If the user never comes back | Sent to a person | Requests |\n")
                .append("|---|---|--:|--:|--:|--:|--:|--:|--:|\n");
        for (Offer offer : Offer.values()) {
            for (Kind kind : offer.contenders()) {
                Score score = total(cell -> cell.offer() == offer && cell.kind() == kind);
                text.append(String.format(
                        Locale.ROOT,
                        "| %s | %s | %,d | %,d | %,d | %,d | %,d | %,d | %,d |%n",
                        offer.label,
                        kind.label,
                        score.duplicatesByClient(),
                        score.duplicates() - score.duplicatesByClient(),
                        score.falseReports(),
                        score.completed(),
                        score.completedInOneVisit(),
                        score.toAPerson(),
                        score.requests()));
            }
        }
    }

    private void detail(Offer offer, StringBuilder text) {
        text.append("\n#### ").append(offer.label).append("\n\n| Fault |");
        for (Kind kind : offer.contenders()) {
            text.append(' ').append(kind.label).append(" |");
        }
        text.append("\n|---|").append("---|".repeat(offer.contenders().size())).append('\n');
        for (Fault fault : Fault.values()) {
            boolean beyondHelp =
                    fault == Fault.DUPLICATE_DELIVERY && offer != Offer.KEYS && offer != Offer.TRANSACTIONS;
            text.append("| ").append(fault.label).append(beyondHelp ? " (no client can help) |" : " |");
            for (Kind kind : offer.contenders()) {
                Score score = total(new Cell(offer, fault, kind)::equals);
                text.append(String.format(
                        Locale.ROOT,
                        " %s / %s / %d / %d / %d |",
                        harm(score.duplicates()),
                        harm(score.falseReports()),
                        score.completed(),
                        score.toAPerson(),
                        score.requests()));
            }
            text.append('\n');
        }
    }

    private static String harm(int count) {
        return count == 0 ? "0" : "**" + count + "**";
    }

    private Score belay() {
        return total(cell -> cell.kind() == Kind.BELAY);
    }

    private Score withKeys() {
        return total(cell -> cell.kind() == Kind.BELAY
                && cell.offer() == Offer.KEYS
                && cell.fault().passes());
    }

    private int completedWith(Offer offer) {
        return total(cell -> cell.kind() == Kind.BELAY && cell.offer() == offer).completed();
    }

    private Score withALookUp() {
        return total(cell -> cell.kind() == Kind.BELAY && cell.offer() == Offer.LOOK_UP);
    }

    Score total(Predicate<Cell> which) {
        return scores.entrySet().stream()
                .filter(entry -> which.test(entry.getKey()))
                .map(Map.Entry::getValue)
                .reduce(Score.NONE, Score::plus);
    }
}
