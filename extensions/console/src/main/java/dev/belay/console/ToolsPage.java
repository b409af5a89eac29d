package dev.belay.console;

import static java.util.stream.Collectors.groupingBy;

import dev.belay.HistoryEntry;
import dev.belay.HistoryEntry.Kind;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.console.internal.Advice;
import dev.belay.console.internal.Situation;
import dev.belay.console.internal.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What {@code tools.html} shows a developer: which tools send the most to people, and what would end that. */
final class ToolsPage {
    private static final int SAMPLE = 500;

    final Visit visit;
    final String sample;
    final List<Tool> tools;

    record Tool(String name, String share, long sent, List<Cause> causes) {}

    record Cause(Badge badge, Advice advice, String example) {}

    /** Why one operation went to a person. */
    private record Reason(String noun, Tone tone, Advice advice) {}

    ToolsPage(Visit visit) {
        this.visit = visit;
        List<Situation> recent = Listing.openThenSettled(OperationQuery.all().withLimit(SAMPLE)).stream()
                .flatMap(query -> visit.list(query).items().stream())
                .map(visit::situation)
                .toList();
        sample = Wording.count(recent.size(), "operation");
        tools = recent.stream().collect(groupingBy(each -> each.operation().tool())).entrySet().stream()
                .map(each -> tool(each.getKey(), each.getValue()))
                .filter(tool -> tool.sent() > 0)
                .sorted(Comparator.comparingLong(Tool::sent).reversed().thenComparing(Tool::name))
                .toList();
    }

    String title() {
        return "Tools";
    }

    private Tool tool(String name, List<Situation> operations) {
        Map<Reason, List<Situation>> byReason = new LinkedHashMap<>();
        operations.forEach(each -> reason(each)
                .ifPresent(reason -> byReason.computeIfAbsent(reason, any -> new ArrayList<>())
                        .add(each)));
        List<Cause> causes = byReason.entrySet().stream()
                .sorted(Comparator.comparingInt(each -> -each.getValue().size()))
                .map(each -> new Cause(
                        new Badge(
                                Wording.count(
                                        each.getValue().size(), each.getKey().noun()),
                                each.getKey().tone()),
                        each.getKey().advice(),
                        visit.link(each.getValue().get(0).operation().id())))
                .toList();
        int sent = byReason.values().stream().mapToInt(List::size).sum();
        return new Tool(name, sent + " of " + Wording.count(operations.size(), "operation"), sent, causes);
    }

    /** An operation that needed a person twice counts for the graver reason. */
    private static Optional<Reason> reason(Situation situation) {
        // Most operations were sent once and succeeded, and need not have their history read.
        if (situation.operation().state() == OperationState.SUCCEEDED
                && situation.operation().revision() <= 2) {
            return Optional.empty();
        }
        if (situation.hasStep(Kind.SENT_TO_REVIEW)) {
            return Optional.of(
                    new Reason("review", Tone.DOUBT, situation.advice().orElseGet(() -> forDoubt(situation))));
        }
        if (situation.hasStep(Kind.DEFERRED)) {
            String advice =
                    "Attempts or time ran out with nothing applied. A Policy with more of them, or Limits that match"
                            + " the service's own, would see more calls through.";
            return Optional.of(new Reason("deferral", Tone.WAIT, new Advice(advice)));
        }
        if (waitedForApproval(situation)) {
            String advice = "It asked for an approval. An Approver can decide routine requests by rule, and a cap with"
                    + " elseApproval() asks only past a limit.";
            return Optional.of(new Reason("approval", Tone.ASK, new Advice(advice)));
        }
        return Optional.empty();
    }

    /** The history does not say whether an approver was a person, but only a rule answers within a second. */
    private static boolean waitedForApproval(Situation situation) {
        List<HistoryEntry> since = situation.history().stream()
                .dropWhile(entry -> entry.kind() != Kind.APPROVAL_REQUESTED)
                .toList();
        return since.size() == 1
                || (since.size() > 1
                        && since.get(1).at().isAfter(since.get(0).at().plusSeconds(1)));
    }

    private static Advice forDoubt(Situation situation) {
        String tool = situation.operation().tool();
        return new Advice(
                situation.operation().reconcilable()
                        ? "Its reconciler gave no final answer in time. If a request always shows within some time, such as"
                                + " two minutes, declare @Reconciles(value = \"" + tool + "\", finalAfter = \"2m\")."
                        : "Nothing could find out whether it happened. Write a method that looks it up at the service, and"
                                + " declare @Reconciles(\"" + tool + "\") on it.");
    }
}
