package dev.belay.spring;

import dev.belay.langchain4j.BelayAiServices;

/** A bean that sets Belay's options, such as the caller, on each {@code @AiService} that Belay guards. */
@FunctionalInterface
public interface AiServiceCustomizer {
    /** Called once for each service, after its beans have been wired in. */
    void customize(Class<?> service, BelayAiServices<?> builder);
}
