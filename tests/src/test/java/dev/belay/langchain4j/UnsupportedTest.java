package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.langchain4j.service.UserMessage;
import java.io.File;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import kotlin.coroutines.Continuation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    /** Only the jar's version is old here. The build of projects outside the checkout has a real one. */
    @ParameterizedTest
    @ValueSource(strings = {"langchain4j", "langchain4j-core"})
    void anOldLangChain4j(String artifact) throws Exception {
        Path maven = Files.createDirectories(directory.resolve("META-INF/maven/dev.langchain4j/" + artifact));
        Files.writeString(maven.resolve("pom.properties"), "version=1.9.1");
        List<URL> classPath = new ArrayList<>(List.of(directory.toUri().toURL()));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader loader =
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Method builder = loader.loadClass(BelayAiServices.class.getName())
                    .getMethod("builder", Class.class, loader.loadClass(Belay.class.getName()));

            assertThatThrownBy(() -> builder.invoke(null, Runnable.class, null))
                    .cause()
                    .hasMessageContainingAll(
                            "1.19.0 or later", artifact + " 1.9.1", "Declare a newer dev.langchain4j:" + artifact);
        }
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
