package dev.belay.spi.agent;

import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The standard wording of the closing notice. It is written for the end user, from the report alone. */
final class Notices {
    private static final String DONE = "done.";
    private static final String NOT_DONE = "not done.";
    private static final String LATER = " It can be asked for again later.";

    private Notices() {}

    static boolean isNeeded(TaskReport report, boolean followsAnswer) {
        return !(followsAnswer ? toMention(report) : report.entries()).isEmpty();
    }

    static String standard(TaskReport report, boolean followsAnswer) {
        // With no answer from the model, this is also the only word of what did succeed.
        List<TaskReport.Entry> about =
                followsAnswer && report.stoppedBy().isEmpty() ? ofMentionedTools(report) : report.entries();
        List<TaskReport.Entry> entries = about.stream()
                .filter(entry -> !entry.repaired() || entry.confirmedLate())
                .toList();
        Set<Optional<String>> mixed = toolsWithBothResults(entries);
        Set<Optional<String>> named = new HashSet<>();
        StringJoiner lines = new StringJoiner("\n");
        lines.add(report.stoppedBy().map(Notices::headline).orElse("Please note:"));
        for (TaskReport.Entry entry : entries) {
            Outcome outcome = entry.outcome();
            boolean first = named.add(outcome.tool());
            lines.add("- " + outcome.tool().orElse("An action") + ": "
                    + (mixed.contains(outcome.tool()) ? oneOfSeveral(entry, first) : standing(entry))
                    + outcome.operationId().map(id -> " Reference: " + id).orElse(""));
        }
        return lines.toString();
    }

    private static Set<Optional<String>> toolsWithBothResults(List<TaskReport.Entry> entries) {
        Set<Optional<String>> tools = toolsOf(entries, entry -> entry.outcome().isDone());
        tools.retainAll(toolsOf(entries, entry -> standing(entry).equals(NOT_DONE)));
        return tools;
    }

    private static Set<Optional<String>> toolsOf(List<TaskReport.Entry> entries, Predicate<TaskReport.Entry> which) {
        return entries.stream()
                .filter(which)
                .map(entry -> entry.outcome().tool())
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** The success may be the refused call's correction or a different action, so the words must be true of both. */
    private static String oneOfSeveral(TaskReport.Entry entry, boolean first) {
        String request = first ? "one request" : "another request";
        String standing = standing(entry);
        return switch (standing) {
            case DONE -> request + " went through.";
            case NOT_DONE -> request + " did not go through.";
            default -> standing;
        };
    }

    /** What the model's own answer may have got wrong. */
    private static List<TaskReport.Entry> toMention(TaskReport report) {
        return report.entries().stream()
                .filter(entry -> !entry.isFulfilled() || entry.confirmedLate())
                .toList();
    }

    /** Lines go by tool, so "pay: not done" must not stand alone when another call of that tool did pay. */
    private static List<TaskReport.Entry> ofMentionedTools(TaskReport report) {
        Set<Optional<String>> tools = toolsOf(toMention(report), entry -> true);
        return report.entries().stream()
                .filter(entry -> tools.contains(entry.outcome().tool()))
                .toList();
    }

    private static String headline(FailureClass reason) {
        return switch (reason) {
            case BUDGET_EXHAUSTED -> "This request reached its limit before it was finished.";
            case INSUFFICIENT_CONTEXT -> "There is not enough information to answer this request.";
            case INVALID_OUTPUT -> "No answer to this request passed the checks.";
            default -> "The assistant could not finish this request.";
        };
    }

    private static String standing(TaskReport.Entry entry) {
        Outcome outcome = entry.outcome();
        if (entry.confirmedLate()) {
            return "done. This has only just been confirmed.";
        }
        return switch (outcome.status()) {
            case SUCCEEDED -> entry.askedAgain() ? "done once, and not repeated." : DONE;
            case ALREADY_DONE -> "done once earlier, and not repeated.";
            case AWAITING_APPROVAL -> "not done yet. It is waiting for approval.";
            case IN_PROGRESS -> "still in progress. Please do not repeat it.";
            case OUTCOME_UNKNOWN -> "not confirmed. It may have gone through, so please do not repeat it.";
            case NEEDS_REVIEW ->
                "not confirmed. It may have gone through, so please do not repeat it. A person will check.";
            case FAILED, TOOL_UNAVAILABLE, BLOCKED -> withheld(outcome);
        };
    }

    /** A call that an earlier operation held back carries that one's effect, and must never be called "not done". */
    private static String withheld(Outcome outcome) {
        if (Notes.isOnlyUnsent(outcome)) {
            return "this request was not sent." + LATER;
        }
        if (outcome.effect() == Effect.APPLIED) {
            return "an earlier request was done once, and this one was not sent.";
        }
        if (outcome.effect() == Effect.UNKNOWN) {
            return "an earlier request is not confirmed and may have gone through, so this one was not sent.";
        }
        if (outcome.status() == Outcome.Status.BLOCKED && outcome.operationId().isPresent()) {
            return "an earlier request has not been carried out so far, and this one was not sent.";
        }
        return outcome.status() == Outcome.Status.TOOL_UNAVAILABLE ? NOT_DONE + LATER : NOT_DONE;
    }
}
