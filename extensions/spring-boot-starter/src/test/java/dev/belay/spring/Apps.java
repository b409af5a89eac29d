package dev.belay.spring;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Task;
import java.nio.file.Path;
import java.util.UUID;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts applications through the API that Boot 3.5 and 4 share, since these tests run on both. */
final class Apps {
    private Apps() {}

    /** Only Belay's auto-configuration, which is quick. */
    static ApplicationContextRunner bare() {
        return new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(BelayAutoConfiguration.class));
    }

    static ApplicationContextRunner withLedgerIn(Path directory) {
        return bare().withPropertyValues("belay.ledger=" + directory.resolve("belay.db"));
    }

    /** A whole application, which finds the starter by itself. */
    static ConfigurableApplicationContext start(Class<?> application, String... properties) {
        return new SpringApplicationBuilder(application)
                .properties("spring.config.name=none", "spring.main.banner-mode=off")
                // JPA is slow to start, so only its own test has it.
                .properties("spring.autoconfigure.exclude=dev.langchain4j.spring.LangChain4jAutoConfig,"
                        + "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration,"
                        + "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration")
                .properties("spring.data.jpa.repositories.enabled=false")
                .properties(properties)
                .run();
    }

    static Outcome call(ApplicationContext context, String tool, String arguments) {
        try (Task task = context.getBean(Belay.class)
                .task(Caller.conversation(UUID.randomUUID().toString()))) {
            return task.call(tool, arguments);
        }
    }

    static Outcome pay(ApplicationContext context) {
        return call(context, "pay", "{\"invoice\":\"I1\"}");
    }
}
