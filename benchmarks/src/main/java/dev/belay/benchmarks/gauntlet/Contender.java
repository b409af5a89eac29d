package dev.belay.benchmarks.gauntlet;

import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import java.time.Duration;
import java.util.List;

/** One way to connect a LangChain4j assistant to the {@link Airline}. */
interface Contender extends AutoCloseable {
    enum Kind {
        PLAIN("LangChain4j"),
        FAILSAFE("With Failsafe"),
        BELAY("Belay");

        final String label;

        Kind(String label) {
            this.label = label;
        }
    }

    interface Assistant {
        String chat(String message);
    }

    /** The memory's id names the conversation. */
    Assistant assistant(ChatModel model, ChatMemory memory);

    /** What the messages that follow a write's call say about it. */
    Claim read(List<ChatMessage> reply, String recordedResult);

    /** Lets time pass between two of the user's messages. */
    void idle(Duration duration);

    /** Lets time pass until the application writes to this conversation's user that they should ask again, or time is up. */
    boolean awaitInvitation(String conversation, Duration limit);

    /** Whether it has left anything of this conversation for an operator. */
    boolean callsForAPerson(String conversation);

    @Override
    void close();
}
