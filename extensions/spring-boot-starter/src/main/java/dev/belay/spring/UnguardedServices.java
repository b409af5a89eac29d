package dev.belay.spring;

import java.util.List;
import java.util.Set;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Stops start-up if an {@code @AiService} has Belay's tools, but {@link AiServiceAutoConfiguration} has not guarded it. */
record UnguardedServices(ConfigurableListableBeanFactory beans, Set<String> excluded)
        implements SmartInitializingSingleton {
    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanDefinitionNames()) {
            BeanDefinition service = beans.getBeanDefinition(name);
            if (!GuardedAiService.PLAIN_FACTORY.equals(service.getBeanClassName())) {
                continue;
            }
            List<String> tools = GuardedAiService.belaysToolsIn(service.getPropertyValues(), excluded, beans);
            if (!tools.isEmpty()
                    && !(beans.getBean(BeanFactory.FACTORY_BEAN_PREFIX + name) instanceof GuardedAiService)) {
                throw new IllegalStateException(
                        "The @AiService '" + name + "' would call " + tools + " unguarded."
                                + " Do not exclude AiServiceAutoConfiguration, or build it in a @Bean method with BelayAiServices.");
            }
        }
    }
}
