package dev.belay.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.Task;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.belay.langchain4j.BelayAiServices;
import dev.belay.testkit.BelayExtension;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What the log tells a developer whose tool lacks a declaration. */
class AdviceLogTest {
    static class Bookings {
        @Tool
        @SideEffect
        void cancel() {
            throw new IllegalStateException("tulip7");
        }

        @Tool
        @SideEffect
        void addBag() {}

        @Tool
        @SideEffect(confirm = true)
        void upgrade() {}

        @Tool
        @ReadOnly
        String find() {
            throw new IllegalStateException("tulip7");
        }
    }

    interface Desk {
        String chat(String message);
    }

    @RegisterExtension
    final CapturedLogs logs = new CapturedLogs();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(new Bookings());

    @Test
    void aMisspeltKeyInABundleIsNamedOnce(@TempDir Path classes) throws IOException {
        Files.writeString(
                classes.resolve("belay-messages_de.properties"),
                "label.adBag=Gepäck\nlabel.upgrade=Upgrade\nnotice.haeding=Hinweis\nargument.seat=Platz");
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader application =
                        new URLClassLoader(new URL[] {classes.toUri().toURL()});
                Task task = kit.belay().task(Caller.conversation("c").withLocale(Locale.GERMANY))) {
            Thread.currentThread().setContextClassLoader(application);
            task.call("addBag", "{}");
            task.call("upgrade", "{}");
            task.report();
            task.report();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }

        assertThat(logs.text())
                .containsOnlyOnce("no label.addBag")
                .contains("label.adBag")
                .containsOnlyOnce("[notice.haeding]")
                .doesNotContain("no label.upgrade");
    }

    @Test
    void itGivesTheLineToAddAndNoneOfTheText() {
        kit.call("find", "{}");
        kit.call("cancel", "{}");

        assertThat(logs.text())
                .contains("@SideEffect(rejectOn = java.lang.IllegalStateException.class)")
                .contains("@ReadOnly(rejectOn = java.lang.IllegalStateException.class)")
                .doesNotContain("tulip7");
    }

    @Test
    void itSaysOnceThatAnAssistantWithNoConversationCannotHearAYes() {
        ScriptedModel model = new ScriptedModel().says("Hello.").says("Hello.").says("Hello.");
        BelayAiServices.builder(Desk.class, kit.belay())
                .chatModel(model)
                .chatMemory(MessageWindowChatMemory.withMaxMessages(10))
                .build()
                .chat("Hello");
        assertThat(logs.text()).doesNotContain("cannot confirm");

        Desk forgetful = BelayAiServices.builder(Desk.class, kit.belay())
                .chatModel(model)
                .build();
        forgetful.chat("Hello");
        forgetful.chat("Hello");

        assertThat(logs.text()).containsOnlyOnce("cannot confirm").contains("Desk.chat", "chat memory");
    }

    @Test
    void itNamesRepeatableWhenATaskHasNoRepeatsLeft() {
        kit.belay().run(Caller.conversation("c-1"), Budget.defaults().withRepeats(0), task -> {
            String id = task.call("addBag", "{}").operationId().orElseThrow();
            task.call("addBag", "{}");
            return task.call("repeat_operation", "{\"operation_id\":\"" + id + "\"}");
        });

        assertThat(logs.text()).contains("addBag was not repeated", "@SideEffect(repeatable = true)");
    }
}
