package dev.belay.spring;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.PlatformTransactionManager;

/** Runs transactional tools in the application's single or primary transaction manager. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(DataSourceUtils.class)
class TransactionConfiguration {
    /** First, so that a customizer of the application's can name another database. */
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    BelayCustomizer belayTransactions(ObjectProvider<PlatformTransactionManager> managers, BeanFactory beans) {
        boolean openInView = beans.containsBean("openEntityManagerInViewInterceptor");
        return builder ->
                managers.ifUnique(manager -> builder.transactions(new SpringTransactions(manager, openInView)));
    }
}
