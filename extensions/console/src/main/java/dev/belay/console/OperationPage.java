package dev.belay.console;

import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.console.internal.Advice;
import dev.belay.console.internal.Field;
import dev.belay.console.internal.Situation;
import dev.belay.console.internal.Standing;
import dev.belay.console.internal.Times;
import dev.belay.console.internal.Wording;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code operation.html} shows: what was asked, why it stands where it does, and what can be done. */
final class OperationPage {
    private static final Pattern NEW_LINE = Pattern.compile("[{\\[,]|\\\\n");

    final Visit visit;
    final Operation operation;
    final Situation situation;
    final @Nullable Notice notice;
    final ActionForm form;

    record Step(String title, Tone tone, String actor, String detail, String time, Instant at) {}

    record Detail(String label, String value) {}

    record Link(String text, String address) {}

    /** Another operation, to compare with this one. */
    record Other(String id, String label, String address, Badge badge, String askedAt, List<Field> fields) {}

    /** The operation that may have done the same, and the action that it held back. */
    record Overrule(Other other, String action, String verb) {}

    OperationPage(Visit visit, Operation operation, boolean hasTool) {
        this.visit = visit;
        this.operation = operation;
        situation = visit.situation(operation);
        notice = Notice.take(visit, operation.id());
        form = new ActionForm(situation, visit.user(), hasTool, notice == null ? Map.of() : notice.typed());
    }

    String title() {
        return operation.label();
    }

    String link() {
        return visit.link(operation.id());
    }

    Badge badge() {
        return Badge.of(situation);
    }

    String explanation() {
        return String.join(" ", situation.explanation());
    }

    /** Why the arguments cannot be shown; empty if they can. */
    String hidden() {
        return situation.whyHidden().orElse("");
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
        String name = operation.state() == OperationState.ACCEPTED ? "the service's reference" : "message";
        operation.message().ifPresent(message -> fields.add(new Field(name, message, "", List.of())));
        return fields;
    }

    List<Detail> details() {
        return Wording.details(operation).entrySet().stream()
                .map(each -> new Detail(each.getKey(), each.getValue()))
                .toList();
    }

    @Nullable
    Advice advice() {
        return situation.advice().orElse(null);
    }

    List<Step> timeline() {
        return situation.history().stream()
                .map(entry -> new Step(
                        Wording.step(entry),
                        entry.kind() == HistoryEntry.Kind.ATTEMPT_FAILED ? Tone.BAD : Tone.of(entry.state()),
                        entry.actor().orElse(""),
                        Wording.detail(entry),
                        Times.exact(entry.at()),
                        entry.at()))
                .toList();
    }

    String nextCase() {
        return InboxPage.nextAfter(operation, visit)
                .map(next -> visit.link(next.id()))
                .orElse("");
    }

    List<Link> links() {
        return Stream.of(
                        operation.replacedBy().map(id -> new Link("See the request that replaced it", visit.link(id))),
                        operation.undoneBy().map(id -> new Link("See its undo", visit.link(id))),
                        operation.undoes().map(id -> new Link("See what it undoes", visit.link(id))))
                .flatMap(Optional::stream)
                .toList();
    }

    /** Empty if the caller is nobody in particular, or has been erased. */
    String theirOperations() {
        return operation.caller().principal().isEmpty() || situation.hasStep(HistoryEntry.Kind.ERASED)
                ? ""
                : visit.operationsOf(operation.caller());
    }

    List<Other> related() {
        return visit.related(operation).stream().map(this::other).toList();
    }

    @Nullable
    Overrule overrule() {
        Notice.Blocked blocked = notice == null ? null : notice.blocked();
        if (blocked == null) {
            return null;
        }
        String verb = switch (blocked.action()) {
            case EDIT -> "Approve with changes";
            case RETRY -> "Retry";
            case REOPEN -> "Lift the decline";
            default -> "Approve";
        };
        return visit.find(blocked.otherId())
                .map(other -> new Overrule(other(other), blocked.action().name(), verb))
                .orElse(null);
    }

    private Other other(Operation other) {
        return new Other(
                other.id(),
                other.label(),
                visit.link(other.id()),
                Badge.of(visit.situation(other)),
                Times.exact(other.createdAt()),
                other.arguments().map(Field::of).orElse(List.of()));
    }

    boolean isMoving() {
        return operation.workerRequested()
                || operation.state() == OperationState.RUNNING
                || operation.state() == OperationState.UNKNOWN
                || operation.state() == OperationState.ACCEPTED
                || situation.standing() == Standing.WAITING_FOR_USER;
    }
}
