package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.service.UserMessage;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import kotlin.coroutines.Continuation;
import org.junit.jupiter.api.Test;

/** What Belay cannot guard says so when the service is built. */
class UnsupportedTest extends Fixture {
    /** As Kotlin compiles a suspend function. */
    interface Suspending {
        Object chat(@UserMessage String message, Continuation<? super String> completion);
    }

    @Test
    void aSuspendFunction() {
        assertThatThrownBy(() -> service(Suspending.class).build())
                .hasMessageContaining("suspend functions are not supported");
    }

    /** Only the annotation that Belay looks for is there, and not Quarkus itself. */
    @Test
    void quarkus() throws Exception {
        open(builder -> builder);
        Path source = Files.writeString(
                directory.resolve("RegisterAiService.java"),
                "package io.quarkiverse.langchain4j; public @interface RegisterAiService {}");
        ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-d", directory.toString(), source.toString());
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {directory.toUri().toURL()}, before)) {
            thread.setContextClassLoader(loader);

            assertThatThrownBy(this::assistant).hasMessageContaining("Quarkus LangChain4j is not supported");
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
