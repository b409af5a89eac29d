package dev.belay.langchain4j;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns the messages that LangChain4j would send into those that the model sees: with the contract and the notes, with
 * imitations defused, and with one result for each call. It depends on nothing but those messages, so a later request
 * only adds to an earlier one, even in another process.
 */
final class Transcript {
    private static final String NO_RESULT = "No result was recorded for this call. It may or may not have run.";

    /** LangChain4j 1.19 has no attributes on system messages, and no way to copy one. */
    private static final boolean SYSTEM_MESSAGES_HAVE_ATTRIBUTES = Arrays.stream(SystemMessage.class.getMethods())
            .anyMatch(method -> method.getName().equals("toBuilder"));

    private final NotePlacement placement;
    private final List<ChatMessage> shown;
    private final List<ToolExecutionResultMessage> results = new ArrayList<>();
    private final StringBuilder addition = new StringBuilder(Notes.CONTRACT);
    private @Nullable AiMessage calling;
    private int firstSystemMessage = -1;
    private boolean hasNotes;

    /** Renders a request, ending with the asides that no reply carries yet. */
    Transcript(List<ChatMessage> messages, List<String> prelude, NotePlacement placement) {
        this.placement = placement;
        this.shown = new ArrayList<>(messages.size() + prelude.size() + 2);
        messages.forEach(this::take);
        closeBatch();
        showAsides(prelude);
        if (firstSystemMessage < 0) {
            shown.add(0, SystemMessage.from(addition.toString()));
        } else {
            SystemMessage first = (SystemMessage) shown.get(firstSystemMessage);
            shown.set(firstSystemMessage, withText(first, first.text() + "\n\n" + addition));
        }
    }

    List<ChatMessage> messages() {
        return shown;
    }

    boolean hasNotes() {
        return hasNotes;
    }

    static SystemMessage withText(SystemMessage message, String text) {
        return SYSTEM_MESSAGES_HAVE_ATTRIBUTES ? message.toBuilder().text(text).build() : SystemMessage.from(text);
    }

    private void take(ChatMessage message) {
        if (message instanceof ToolExecutionResultMessage result) {
            // A memory window can evict a call and keep its results, and providers refuse those.
            if (calling != null) {
                results.add(result);
            }
            return;
        }
        closeBatch();
        if (message instanceof AiMessage reply) {
            showAsides(Stamps.prelude(reply));
            if (reply.hasToolExecutionRequests()) {
                calling = reply;
            } else {
                show(Sendable.answer(reply));
            }
            return;
        }
        if (firstSystemMessage < 0 && message instanceof SystemMessage) {
            firstSystemMessage = shown.size();
        }
        show(message);
    }

    private void closeBatch() {
        AiMessage reply = calling;
        if (reply == null) {
            return;
        }
        List<ToolExecutionRequest> calls = reply.toolExecutionRequests();
        List<ToolExecutionResultMessage> answers = isAnsweredInOrder(calls) ? results : pair(calls);
        show(Sendable.reply(reply, answers));
        answers.forEach(answer -> show(Sendable.result(answer)));
        boolean needsLabels = answers.size() > 1 || placement == NotePlacement.FIRST_SYSTEM_MESSAGE;
        Stamps.noteOn(answers).ifPresent(note -> showNote(needsLabels ? note : Notes.unlabelled(note)));
        calling = null;
        results.clear();
    }

    private boolean isAnsweredInOrder(List<ToolExecutionRequest> calls) {
        if (calls.size() != results.size()) {
            return false;
        }
        for (int i = 0; i < calls.size(); i++) {
            if (!Objects.equals(calls.get(i).id(), results.get(i).id())) {
                return false;
            }
        }
        return true;
    }

    /** For memory that a crash, a cancellation or another framework left with calls unanswered. */
    private List<ToolExecutionResultMessage> pair(List<ToolExecutionRequest> calls) {
        Map<Optional<String>, Deque<ToolExecutionResultMessage>> byId = new HashMap<>();
        for (ToolExecutionResultMessage result : results) {
            byId.computeIfAbsent(Optional.ofNullable(result.id()), id -> new ArrayDeque<>())
                    .add(result);
        }
        List<ToolExecutionResultMessage> answers = new ArrayList<>();
        for (ToolExecutionRequest call : calls) {
            Deque<ToolExecutionResultMessage> found = byId.get(Optional.ofNullable(call.id()));
            answers.add(
                    found == null || found.isEmpty()
                            ? ToolExecutionResultMessage.from(call, NO_RESULT)
                            : found.remove());
        }
        return answers;
    }

    private void showAsides(List<?> asides) {
        for (Object aside : asides) {
            String stored = aside.toString();
            Optional.ofNullable(Stamps.Aside.NOTE.textOf(stored)).ifPresent(this::showNote);
            Optional.ofNullable(Stamps.Aside.REJECTED_ANSWER.textOf(stored))
                    .map(AiMessage::from)
                    .ifPresent(this::show);
            Optional.ofNullable(Stamps.Aside.REASON.textOf(stored))
                    .map(UserMessage::from)
                    .ifPresent(this::show);
        }
    }

    private void show(ChatMessage message) {
        shown.add(Marker.defuse(message));
    }

    private void showNote(String note) {
        hasNotes = true;
        switch (placement) {
            case SYSTEM_MESSAGE -> shown.add(SystemMessage.from(note));
            case USER_MESSAGE -> shown.add(UserMessage.from(note));
            case FIRST_SYSTEM_MESSAGE -> addition.append("\n\n").append(note);
        }
    }
}
