package dev.belay.internal.wording;

import dev.belay.BlockRule;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.belay.TaskReport;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The standard wording of the closing notice. It is written for the end user, from the report alone. */
public final class Notices {
    private Notices() {}

    /** After an answer, only what the model may have got wrong calls for a notice. With none, any side effect does. */
    public static boolean isNeeded(TaskReport report, boolean followsAnswer) {
        return report.entries().stream()
                .anyMatch(entry -> !followsAnswer || !entry.isFulfilled() || entry.confirmedLate());
    }

    /** It names the steps that did happen too, so that the user knows how far the task got. */
    public static String standard(TaskReport report) {
        MessageBundle messages = MessageBundle.of(report.caller());
        List<TaskReport.Entry> entries = report.entries().stream()
                .filter(entry -> !entry.repaired() || entry.confirmedLate())
                .toList();
        Set<Optional<String>> toolsThatSucceeded = entries.stream()
                .map(TaskReport.Entry::outcome)
                .filter(Outcome::isDone)
                .map(Outcome::tool)
                .collect(Collectors.toSet());
        List<String> actions = DistinctLabels.of(entries, report.caller());
        Set<String> referenced = new HashSet<>();
        StringJoiner lines = new StringJoiner("\n");
        lines.add(messages.get(report.stoppedBy().map(Notices::headline).orElse("notice.heading")));
        for (int i = 0; i < entries.size(); i++) {
            Outcome outcome = entries.get(i).outcome();
            Standing standing = standing(entries.get(i));
            if (standing == Standing.NOT_DONE && toolsThatSucceeded.contains(outcome.tool())) {
                // The success may be this call's correction or a different action, so the words must be true of both.
                standing = Standing.NOT_THIS_REQUEST;
            }
            String id = standing.needsReference()
                    ? outcome.operationId().filter(referenced::add).orElse(null)
                    : null;
            lines.add(messages.get("notice.line", Map.of("sentence", standing.describe(actions.get(i), id, messages))));
        }
        return lines.toString();
    }

    private static String headline(FailureClass reason) {
        return switch (reason) {
            case BUDGET_EXHAUSTED -> "notice.out_of_budget";
            case INSUFFICIENT_CONTEXT -> "notice.no_information";
            case INVALID_OUTPUT -> "notice.no_valid_answer";
            default -> "notice.unfinished";
        };
    }

    private static Standing standing(TaskReport.Entry entry) {
        if (entry.confirmedLate()) {
            return Standing.DONE_LATE;
        }
        return switch (entry.outcome().status()) {
            case SUCCEEDED -> entry.askedAgain() ? Standing.DONE_ONCE : Standing.DONE;
            case ALREADY_DONE -> Standing.DONE_EARLIER;
            case AWAITING_APPROVAL ->
                entry.outcome().nextAction() == NextAction.WAIT_FOR_USER || entry.awaitsConfirmation()
                        ? Standing.AWAITS_CONFIRMATION
                        : Standing.AWAITS_APPROVAL;
            case ACCEPTED -> Standing.STARTED;
            case UNDONE -> Standing.UNDONE;
            case IN_PROGRESS -> Standing.IN_PROGRESS;
            case OUTCOME_UNKNOWN -> Standing.UNKNOWN;
            case NEEDS_REVIEW -> Standing.IN_REVIEW;
            case FAILED, TOOL_UNAVAILABLE, BLOCKED -> withheld(entry.outcome());
        };
    }

    /** A call that an earlier operation held back carries that one's effect, and must never be called "not done". */
    private static Standing withheld(Outcome outcome) {
        boolean unavailable = outcome.status() == Outcome.Status.TOOL_UNAVAILABLE;
        boolean hasOperation = outcome.operationId().isPresent();
        boolean edited = outcome.blockRule().equals(Optional.of(BlockRule.REPLACED));
        if (unavailable && !hasOperation && outcome.effect() != Effect.NONE) {
            // The ledger may have been out of reach, so nothing is known of any earlier request.
            return Standing.NOT_SENT;
        }
        Optional<Standing> ofItsRule = outcome.blockRule().map(rule -> switch (rule) {
            case POSSIBLY_REDONE -> Standing.POSSIBLY_REDONE;
            case BEING_UNDONE -> Standing.BEING_UNDONE;
            case UNDONE -> Standing.EARLIER_UNDONE;
            case RELATED_ACCEPTED -> outcome.effect() == Effect.UNKNOWN ? Standing.EARLIER_STARTED : null;
            default -> null;
        });
        if (ofItsRule.isPresent()) {
            return ofItsRule.get();
        }
        if (outcome.effect() == Effect.APPLIED) {
            return edited ? Standing.EDITED_DONE : Standing.EARLIER_DONE;
        }
        if (outcome.effect() == Effect.UNKNOWN) {
            return edited ? Standing.EDITED_UNKNOWN : Standing.EARLIER_UNKNOWN;
        }
        if (outcome.status() == Outcome.Status.BLOCKED && hasOperation) {
            return edited ? Standing.EDITED_NOT_DONE : Standing.EARLIER_OPEN;
        }
        return unavailable ? Standing.UNAVAILABLE : Standing.NOT_DONE;
    }
}
