package dev.belay.console;

import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.console.internal.Field;
import dev.belay.console.internal.Times;
import dev.belay.console.internal.Wording;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What {@code operation.html} shows: what was asked, why it stands where it does, and what can be done. */
final class OperationPage {
    private static final Pattern NEW_LINE = Pattern.compile("[{\\[,]|\\\\n");

    final Visit visit;
    final Operation operation;
    final @Nullable Notice notice;
    private final Instant now;

    record Step(String title, Tone tone, String actor, String detail, String time, Instant at) {}

    record Detail(String label, String value) {}

    /** The operation that may have done the same, and the action that it held back. */
    record Other(
            String id,
            String tool,
            String address,
            Badge badge,
            String askedAt,
            List<Field> fields,
            String action,
            String verb) {}

    OperationPage(Visit visit, Operation operation) {
        this.visit = visit;
        this.operation = operation;
        now = visit.operations().now();
        notice = Notice.take(visit, operation);
    }

    String title() {
        return operation.tool();
    }

    String key() {
        return operation.key().orElse("");
    }

    String link() {
        return visit.link(operation);
    }

    Badge badge() {
        return Badge.of(operation);
    }

    String headline() {
        return Wording.headline(operation, now);
    }

    String explanation() {
        return String.join(" ", Wording.explanation(operation, now));
    }

    /** Why the arguments cannot be shown; empty if they can. */
    String encrypted() {
        return operation.arguments().isEmpty() ? Wording.ENCRYPTED : "";
    }

    List<Field> arguments() {
        return operation.arguments().map(Field::of).orElse(List.of());
    }

    /** Whether the arguments may not fit beside the buttons on one screen. */
    boolean isLong() {
        String json = operation.arguments().orElse("");
        return json.length() > 600 || NEW_LINE.matcher(json).results().count() > 10;
    }

    boolean hasResult() {
        return operation.output().isPresent() || operation.message().isPresent();
    }

    List<Field> result() {
        List<Field> fields = new ArrayList<>(operation.output().map(Field::of).orElse(List.of()));
        operation.message().ifPresent(message -> fields.add(new Field("message", message, "", List.of())));
        return fields;
    }

    List<Detail> details() {
        return Wording.details(operation).entrySet().stream()
                .map(each -> new Detail(each.getKey(), each.getValue()))
                .toList();
    }

    /** Only as far as the revision on the page, so that the timeline and the buttons agree. */
    List<Step> timeline() {
        return visit.operations().history(operation.id()).stream()
                .limit(operation.revision())
                .map(entry -> new Step(
                        Wording.step(entry),
                        entry.kind() == HistoryEntry.Kind.ATTEMPT_FAILED ? Tone.BAD : Tone.of(entry.state()),
                        entry.actor().orElse(""),
                        entry.detail(),
                        Times.exact(entry.at()),
                        entry.at()))
                .toList();
    }

    String nextCase() {
        return notice == null
                ? ""
                : InboxPage.nextAfter(operation, visit).map(visit::link).orElse("");
    }

    @Nullable
    Other other() {
        Notice.Blocked blocked = notice == null ? null : notice.blocked();
        if (blocked == null) {
            return null;
        }
        return visit.find(blocked.otherId())
                .map(other -> new Other(
                        other.id(),
                        other.tool(),
                        visit.link(other),
                        Badge.of(other),
                        Times.exact(other.createdAt()),
                        other.arguments().map(Field::of).orElse(List.of()),
                        blocked.action().name(),
                        blocked.action() == Action.APPROVE ? "Approve" : "Retry"))
                .orElse(null);
    }

    String typedReason() {
        return notice == null ? "" : notice.reason();
    }

    boolean isMoving() {
        return operation.workerRequested()
                || operation.state() == OperationState.RUNNING
                || operation.state() == OperationState.UNKNOWN;
    }

    boolean hasActions() {
        return offersDecline() || offersRetry() || offersResolve();
    }

    boolean offersApprove() {
        return offersDecline() && operation.approvedBy().isEmpty();
    }

    boolean offersDecline() {
        return operation.state() == OperationState.AWAITING_APPROVAL;
    }

    boolean offersReconcile() {
        return operation.state().isInDoubt() && operation.reconcilable();
    }

    boolean offersResolve() {
        return operation.state().isInDoubt() || Wording.isAbandoned(operation, now);
    }

    boolean offersRetry() {
        return operation.state().isInDoubt() || operation.state() == OperationState.DEFERRED;
    }

    boolean offersWithdraw() {
        return offersDecline() || operation.state() == OperationState.DEFERRED;
    }

    String retryRefusal() {
        return operation.retryRefusal().orElse("");
    }
}
