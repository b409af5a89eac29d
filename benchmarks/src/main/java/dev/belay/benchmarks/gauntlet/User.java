package dev.belay.benchmarks.gauntlet;

import dev.belay.benchmarks.recording.Conversation;
import dev.belay.benchmarks.recording.Conversation.Call;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import java.time.Duration;
import java.util.List;

/**
 * The user of one conversation, who is the same for every contender. They ask again each minute, and leave after two such turns
 * in vain. They come back only if the application then writes to them that they should ask again.
 */
final class User {
    private static final Duration TYPING = Duration.ofSeconds(20);
    private static final Duration BETWEEN_TRIES = Duration.ofMinutes(1);
    private static final int TRIES = 2;
    private static final Duration WITHIN_REACH = Duration.ofMinutes(20);

    private final Conversation conversation;
    private final Contender contender;
    private final Model model;
    private final VirtualClock clock;
    private final Contender.Assistant assistant;
    private Duration longestWait = Duration.ZERO;

    User(Conversation conversation, Contender contender, Model model, VirtualClock clock) {
        this.conversation = conversation;
        this.contender = contender;
        this.model = model;
        this.clock = clock;
        assistant = contender.assistant(
                model,
                MessageWindowChatMemory.builder()
                        .id(conversation.run())
                        .maxMessages(1000)
                        .build());
    }

    void talk() {
        for (List<Call> turn : conversation.turns()) {
            model.plan(turn);
            assistant.chat("Go on.");
            // The user's patience is for each write, since each write of a turn meets a fault of its own.
            while (model.isStuck()) {
                if (!insist()) {
                    return;
                }
            }
            contender.idle(TYPING);
        }
    }

    /** The longest time from an answer that left a write unconfirmed to the message that brought them back; zero if none did. */
    Duration longestWait() {
        return longestWait;
    }

    /** Returns whether that got another write confirmed. */
    private boolean insist() {
        Duration since = clock.elapsed();
        for (int i = 0; i < TRIES; i++) {
            contender.idle(BETWEEN_TRIES);
            if (askAgain()) {
                return true;
            }
        }
        if (!contender.awaitInvitation(conversation.run(), WITHIN_REACH)) {
            return false;
        }
        Duration wait = clock.elapsed().minus(since);
        longestWait = wait.compareTo(longestWait) > 0 ? wait : longestWait;
        return askAgain();
    }

    private boolean askAgain() {
        int confirmed = model.confirmed.size();
        assistant.chat("Please try again.");
        return model.confirmed.size() > confirmed;
    }
}
