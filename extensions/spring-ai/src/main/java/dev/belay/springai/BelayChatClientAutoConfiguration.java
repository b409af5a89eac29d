package dev.belay.springai;

import dev.belay.Belay;
import org.springframework.ai.chat.client.ChatClientBuilderCustomizer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/**
 * Adds the application's {@link BelayAdvisor}, or else a plain one, to each {@code ChatClient.Builder} that Spring AI makes.
 * A {@code ChatModel} bean refuses Belay's tools in a request that has not passed the advisor.
 */
@AutoConfiguration(afterName = "dev.belay.spring.BelayAutoConfiguration")
@ConditionalOnBean(Belay.class)
public final class BelayChatClientAutoConfiguration {
    BelayChatClientAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    BelayAdvisor belayAdvisor(ObjectProvider<Belay> belay) {
        return new BelayAdvisor(belay::getObject, unchanged -> {});
    }

    @Bean
    static UnguardedRequests belayUnguardedRequests() {
        return new UnguardedRequests();
    }

    @Bean
    ChatClientBuilderCustomizer belayChatClientCustomizer(BelayAdvisor advisor) {
        return builder -> builder.defaultAdvisors(advisor.withSenderCheck());
    }
}
