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
        BELAY("Belay"),
        /** The same Belay, but the model follows the contract and the user follows the notice. */
        HEEDED("Belay, heeded");

        final String label;

        Kind(String label) {
            this.label = label;
        }

        boolean isBelay() {
            return this == BELAY || this == HEEDED;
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

    /** Whether it has left anything of this conversation for an operator. */
    boolean callsForAPerson(String conversation);

    @Override
    void close();
}
