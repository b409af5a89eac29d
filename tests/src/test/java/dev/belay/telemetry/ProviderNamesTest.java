package dev.belay.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.langchain4j.BelayAiServices;
import dev.belay.testkit.BelayExtension;
import dev.langchain4j.model.ModelProvider;
import io.opentelemetry.api.common.AttributeKey;
import java.util.Objects;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A provider that a later LangChain4j adds fails here until it has its name. */
class ProviderNamesTest {
    private final Collector collector = new Collector();

    @RegisterExtension
    final BelayExtension kit = new BelayExtension().tools(new ObservedTools()).configure(collector::attachTo);

    interface Assistant {
        String chat(String message);
    }

    /** Those left out have no name in OpenTelemetry's conventions. */
    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"OTHER", "VOYAGE_AI", "JINA", "TYPESAFE"})
    void aModelsSpanNamesItsProvider(ModelProvider provider) {
        BelayAiServices.builder(Assistant.class, kit.belay())
                .chatModel(kit.model().posingAs(provider).says("Hi."))
                .build()
                .chat("Hi");

        assertThat(collector.spans().stream()
                        .map(span -> span.getAttributes().get(AttributeKey.stringKey("gen_ai.provider.name")))
                        .filter(Objects::nonNull))
                .singleElement()
                .isNotEqualTo("_OTHER");
    }
}
