package dev.belay.spring;

import dev.belay.Approver;
import dev.belay.Authorizer;
import dev.belay.Belay;
import dev.belay.BelayListener;
import dev.belay.ContextCarrier;
import dev.belay.DeadLetterSink;
import dev.belay.FailureClassifier;
import dev.belay.LedgerCipher;
import jakarta.validation.Validator;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/**
 * Gives the application a {@link Belay} that has its tool beans, its policies and its hooks. It steps aside if the
 * application declares a {@code Belay} of its own, or sets {@code belay.enabled=false}.
 */
@AutoConfiguration
@ConditionalOnProperty(name = "belay.enabled", matchIfMissing = true)
@EnableConfigurationProperties(BelayProperties.class)
@Import({
    ContextConfiguration.class,
    TransactionConfiguration.class,
    TelemetryConfiguration.class,
    HealthConfiguration.class,
    ConsoleConfiguration.class
})
public final class BelayAutoConfiguration {
    BelayAutoConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ConfigurationPropertiesBindHandlerAdvisor belayDurationUnits(Environment environment) {
        return handler -> new DurationUnits(handler, environment);
    }

    @Bean
    @ConditionalOnProperty("belay.console.enabled")
    @ConditionalOnMissingClass("dev.belay.console.BelayConsole")
    SmartInitializingSingleton belayConsoleIsMissing() {
        return () -> {
            throw new IllegalStateException("belay.console.enabled needs the dependency dev.belay:belay-console");
        };
    }

    @Bean
    @Lazy(false)
    UnguardedServices belayUnguardedServices(ConfigurableListableBeanFactory beans, BelayProperties properties) {
        return new UnguardedServices(beans, properties.excludedBeans());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingBean(Belay.class)
    static class FromBeans {
        @Bean
        ToolBeans belayToolBeans(ConfigurableListableBeanFactory beans, BelayProperties properties) {
            return new ToolBeans(beans, properties.excludedBeans());
        }

        /** Recovery starts with this bean and may run tools, so it is never lazy, and it waits for their tables. */
        @Bean
        @Lazy(false)
        @DependsOnDatabaseInitialization
        Belay belay(BelayProperties properties, ToolBeans tools, ConfigurableListableBeanFactory beans) {
            Belay.Builder builder = Belay.builder().tools(tools.find());
            Optional<String> whyNoLedger = new LedgerChoice(properties, beans).applyTo(builder);
            properties.applyTo(builder);
            addHooks(builder, beans);
            try {
                return builder.build();
            } catch (IllegalArgumentException e) {
                if (whyNoLedger.isPresent() && String.valueOf(e.getMessage()).contains("needs a ledger")) {
                    throw new IllegalStateException(
                            "A tool has side effects, so Belay needs a ledger, but " + whyNoLedger.get()
                                    + ". Set belay.ledger to a file on a lasting disk, or belay.data-source to the name"
                                    + " of a PostgreSQL DataSource bean. (" + e.getMessage() + ")");
                }
                throw properties.naming(e);
            }
        }

        private static void addHooks(Belay.Builder builder, BeanFactory beans) {
            // Two of these are an error: to pick neither would, for one, leave the tools with no authorizer.
            beans.getBeanProvider(Authorizer.class).ifAvailable(builder::authorizer);
            beans.getBeanProvider(Approver.class).ifAvailable(builder::approver);
            beans.getBeanProvider(DeadLetterSink.class).ifAvailable(builder::deadLetters);
            beans.getBeanProvider(SettlementHandler.class)
                    .ifAvailable(handler -> builder.onSettled(handler::onSettled));
            beans.getBeanProvider(LedgerCipher.class).ifAvailable(builder::cipher);
            beans.getBeanProvider(Validator.class).ifAvailable(builder::validator);
            beans.getBeanProvider(FailureClassifier.class).orderedStream().forEach(builder::classifier);
            beans.getBeanProvider(BelayListener.class).orderedStream().forEach(builder::listener);
            beans.getBeanProvider(ContextCarrier.class).orderedStream().forEach(builder::contextCarrier);
            beans.getBeanProvider(BelayCustomizer.class).orderedStream().forEach(each -> each.customize(builder));
        }

        @Bean
        GracefulShutdown belayShutdown(Belay belay, ApplicationContext context) {
            return new GracefulShutdown(belay, context);
        }
    }
}
