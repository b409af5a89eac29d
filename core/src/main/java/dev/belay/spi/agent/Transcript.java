package dev.belay.spi.agent;

import dev.belay.internal.JsonText;
import dev.belay.spi.agent.Message.Call;
import dev.belay.spi.agent.Message.Role;
import dev.belay.spi.agent.ModelClient.NotePosition;
import dev.belay.spi.agent.Notes.Aside;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the messages that a framework would send into those that the model sees: with the contract and the notes, with
 * imitations defused, and with one result for each call. It depends on nothing but those messages, so a later request
 * only adds to an earlier one, even in another process.
 */
final class Transcript<M> {
    private static final String NO_RESULT = "No result was recorded for this call. It may or may not have run.";
    private static final String TURN_ENDED = "(the turn ended here)";
    private static final Pattern NOT_IN_A_NAME = Pattern.compile("[^A-Za-z0-9_-]");
    private static final int LONGEST_NAME = 64;

    private final NotePosition position;
    private final Message.Format<M> format;
    private final List<M> shown = new ArrayList<>();
    private final List<Message> views = new ArrayList<>();
    private final List<Viewed<M>> results = new ArrayList<>();
    private final StringBuilder addition = new StringBuilder(Notes.CONTRACT);
    private @Nullable Viewed<M> calling;
    private int firstSystemMessage = -1;
    private boolean hasSeparateNotes;

    /** A message, with the framework's own unless Belay made it up. */
    private record Viewed<M>(Message view, @Nullable M original) {}

    /** Renders a request, ending with the asides that no reply stores yet. */
    Transcript(List<M> messages, List<String> prelude, NotePosition position, Message.Format<M> format) {
        this.position = position;
        this.format = format;
        messages.forEach(message -> take(new Viewed<>(format.read(message), message)));
        showCalls();
        showAsides(prelude);
        if (firstSystemMessage < 0) {
            views.add(0, Message.of(Role.SYSTEM, addition.toString()));
            shown.add(0, format.write(views.get(0), null));
        } else {
            Message first = views.get(firstSystemMessage);
            Message extended = first.withTexts(List.of(first.text() + "\n\n" + addition));
            views.set(firstSystemMessage, extended);
            shown.set(firstSystemMessage, format.write(extended, shown.get(firstSystemMessage)));
        }
    }

    List<M> messages() {
        return shown;
    }

    List<Message> views() {
        return views;
    }

    /** Whether a note is in a place that a provider could refuse. */
    boolean hasSeparateNotes() {
        return hasSeparateNotes;
    }

    /** Providers refuse a reply that has neither text nor calls. */
    static String neverBlank(@Nullable String answer) {
        return answer == null || answer.isBlank() ? "(no answer)" : answer;
    }

    private void take(Viewed<M> read) {
        Message message = read.view();
        if (message.role() == Role.TOOL) {
            // A memory window can evict a call and keep its results, and providers refuse those.
            if (calling != null) {
                results.add(read);
            }
            return;
        }
        showCalls();
        if (message.role() != Role.ASSISTANT) {
            if (firstSystemMessage < 0 && message.role() == Role.SYSTEM) {
                firstSystemMessage = shown.size();
            }
            // A turn can end on a result, and Bedrock and Mistral refuse a user's message straight after one.
            if (position == NotePosition.TOOL_RESULT && message.role() == Role.USER && lastIs(Role.TOOL)) {
                show(Message.of(Role.ASSISTANT, TURN_ENDED), null);
            }
            show(message, read);
            return;
        }
        if (message.attributes().get(Notes.BEFORE_REPLY) instanceof List<?> asides) {
            showAsides(asides);
        }
        if (message.calls().isEmpty()) {
            show(message.withTexts(List.of(neverBlank(message.text()))), read);
        } else {
            calling = read;
        }
    }

    /**
     * Shows a reply's calls, their results and the note on them. Clients parse the arguments in the history, and
     * providers check its tool names, so a broken call is mended, or it would fail every later request. A call that
     * succeeded needs no second look.
     */
    private void showCalls() {
        Viewed<M> reply = calling;
        if (reply == null) {
            return;
        }
        List<Call> calls = new ArrayList<>(reply.view().calls());
        List<Viewed<M>> answers = new ArrayList<>(calls.size());
        for (int i = 0; i < calls.size(); i++) {
            Call call = calls.get(i);
            answers.add(takeResult(call));
            if (!answers.get(i).view().succeeded() || !call.arguments().startsWith("{")) {
                String arguments = JsonText.unquote(call.arguments().stripLeading());
                calls.set(i, withValidName(call, JsonText.parse(arguments).isObject() ? arguments : "{}"));
            }
        }
        show(reply.view().withCalls(calls), reply);
        for (Viewed<M> answer : answers) {
            Message result = answer.view();
            show(
                    result.succeeded()
                            ? result
                            : result.withCalls(
                                    List.of(withValidName(result.calls().get(0), ""))),
                    answer);
            if (position == NotePosition.TOOL_RESULT) {
                Notes.onResult(result).ifPresentOrElse(this::showNote, () -> changeLast(Notes::markedAsOutput));
            }
        }
        if (position != NotePosition.TOOL_RESULT) {
            boolean needsLabels = answers.size() > 1 || position == NotePosition.FIRST_SYSTEM_MESSAGE;
            Notes.onResults(answers, answer -> answer.view().attributes())
                    .ifPresent(note -> showNote(needsLabels ? note : Notes.unlabelled(note)));
        }
        calling = null;
        results.clear();
    }

    /** A crash, a cancellation or another framework may have left a call unanswered, or the results out of order. */
    private Viewed<M> takeResult(Call call) {
        for (int i = 0; i < results.size(); i++) {
            if (Objects.equals(call.id(), results.get(i).view().calls().get(0).id())) {
                return results.remove(i);
            }
        }
        return new Viewed<>(Message.of(Role.TOOL, NO_RESULT).withCalls(List.of(call)), null);
    }

    private static Call withValidName(Call call, String arguments) {
        String name = call.name().substring(0, Math.min(call.name().length(), LONGEST_NAME));
        return new Call(
                call.id(), name.isEmpty() ? "_" : NOT_IN_A_NAME.matcher(name).replaceAll("_"), arguments);
    }

    private void showAsides(List<?> asides) {
        for (Object aside : asides) {
            String stored = aside.toString();
            Aside.NOTE.textOf(stored).ifPresent(this::showNote);
            Aside.REJECTED_ANSWER.textOf(stored).ifPresent(text -> show(Message.of(Role.ASSISTANT, text), null));
            Aside.REASON.textOf(stored).ifPresent(text -> show(Message.of(Role.USER, text), null));
        }
    }

    /** Shows a text that Belay did not write. The framework's own message is sent unless something has changed. */
    private void show(Message message, @Nullable Viewed<M> source) {
        Message safe = Notes.defuse(message);
        M original = source == null ? null : source.original();
        views.add(safe);
        shown.add(
                source != null && original != null && safe.equals(source.view())
                        ? original
                        : format.write(safe, original));
    }

    private void showNote(String note) {
        if (position == NotePosition.TOOL_RESULT && (lastIs(Role.TOOL) || lastIs(Role.USER))) {
            changeLast(message -> Notes.prepend(note, message));
            return;
        }
        hasSeparateNotes = position != NotePosition.TOOL_RESULT;
        if (position == NotePosition.FIRST_SYSTEM_MESSAGE) {
            addition.append("\n\n").append(note);
        } else {
            Message message = Message.of(position == NotePosition.SYSTEM_MESSAGE ? Role.SYSTEM : Role.USER, note);
            views.add(message);
            shown.add(format.write(message, null));
        }
    }

    private boolean lastIs(Role role) {
        return !views.isEmpty() && views.get(views.size() - 1).role() == role;
    }

    private void changeLast(UnaryOperator<Message> change) {
        int last = views.size() - 1;
        Message changed = change.apply(views.get(last));
        if (!changed.equals(views.set(last, changed))) {
            shown.set(last, format.write(changed, shown.get(last)));
        }
    }
}
