package dev.belay.spring;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Guards each {@code @AiService} of LangChain4j's own starter that is wired to Belay's tools. */
@AutoConfiguration(after = BelayAutoConfiguration.class)
@ConditionalOnClass(name = GuardedAiService.PLAIN_FACTORY)
@ConditionalOnBean(BelayProperties.class)
public final class AiServiceAutoConfiguration {
    AiServiceAutoConfiguration() {}

    @Bean
    static BeanPostProcessor belayAiServices(ConfigurableListableBeanFactory beans) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return GuardedAiService.inPlaceOf(bean, name, beans);
            }
        };
    }
}
