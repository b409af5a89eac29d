package dev.belay.spring;

import static dev.belay.Outcome.Status.FAILED;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Effect;
import dev.belay.Outcome;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import dev.belay.support.Postgres;
import dev.belay.support.TestDatabase;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.exception.ToolErrorVisibleToLlm;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.Version;
import jakarta.validation.constraints.NotBlank;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.support.OpenEntityManagerInViewInterceptor;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.server.ResponseStatusException;

/** Transactional tools on JPA and JdbcTemplate, in the PostgreSQL database that also holds the ledger. */
class TransactionalToolsTest {
    private static final Queue<Consumer<Basket>> STEPS = new ConcurrentLinkedQueue<>();

    private static TestDatabase database;
    private static ConfigurableApplicationContext context;

    @EnableAutoConfiguration
    @Import({Baskets.class, Audit.class})
    static class Application {
        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(dataSource);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setManagedTypes(PersistenceManagedTypes.of(Basket.class.getName()));
            factory.setJpaPropertyMap(Map.of("hibernate.hbm2ddl.auto", "create-only"));
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    @Entity(name = "basket")
    public static class Basket {
        @Id
        public String id;

        @Version
        public int version;

        @NotBlank
        @Column(length = 10)
        public String owner;

        @ElementCollection
        public List<String> items = new ArrayList<>();
    }

    static class Baskets {
        @PersistenceContext
        private EntityManager entities;

        private final JdbcTemplate jdbc;

        Baskets(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Tool("Give a basket to someone else")
        @SideEffect(transactional = true)
        @Transactional
        public Basket handOver(String owner) {
            jdbc.update("insert into audit values (?)", owner);
            Basket basket = entities.find(Basket.class, "B1");
            basket.owner = owner;
            Optional.ofNullable(STEPS.poll()).ifPresent(step -> step.accept(basket));
            return basket;
        }

        @Tool("Give the isolation level")
        @SideEffect(transactional = true)
        @Transactional(isolation = Isolation.SERIALIZABLE)
        public String isolation() {
            return jdbc.queryForObject("show transaction_isolation", String.class);
        }

        @Tool("Show the owner, masked")
        @ReadOnly
        public String maskedOwner() {
            Basket basket = entities.find(Basket.class, "B1");
            basket.owner = "A**";
            inANewTransaction("insert into audit values ('viewed')");
            return basket.owner;
        }

        @Tool("Show the basket")
        @ReadOnly
        @Transactional(readOnly = true)
        public Basket show() {
            return entities.find(Basket.class, "B1");
        }
    }

    static class Window {
        private final EntityManager entities;

        Window(EntityManager entities) {
            this.entities = entities;
        }

        @Tool("Look at the basket")
        @ReadOnly
        public Basket look() {
            return entities.find(Basket.class, "B1");
        }
    }

    static class Audit {
        private final JdbcTemplate jdbc;

        Audit(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Tool("Make two entries")
        @SideEffect(transactional = true)
        public void note(boolean fail, Connection connection) throws SQLException {
            jdbc.update("insert into audit values ('template')");
            try (Statement statement = connection.createStatement()) {
                statement.execute("insert into audit values ('connection')");
            }
            if (fail) {
                throw new SQLException("secret");
            }
        }
    }

    static class ForTheModel extends RuntimeException implements ToolErrorVisibleToLlm {
        private static final long serialVersionUID = 1L;

        @Override
        public String messageForLlm() {
            return "The basket is locked";
        }
    }

    @BeforeAll
    static void start() {
        database = Postgres.shared().newDatabase();
        database.execute("create table audit (entry text)");
        context = Apps.start(
                Application.class, "spring.main.web-application-type=none", "spring.datasource.url=" + database.url());
    }

    @AfterAll
    static void stop() {
        if (context != null) {
            context.close();
        }
    }

    @BeforeEach
    void fillTheBasket() {
        STEPS.clear();
        database.execute("""
                truncate audit, basket, basket_items;
                insert into basket (id, version, owner) values ('B1', 0, 'Ana');
                insert into basket_items (basket_id, items) values ('B1', 'tea')""");
    }

    private static Outcome handOver() {
        return Apps.call(context, "handOver", "{\"owner\":\"Ben\"}");
    }

    private static List<String> audit() {
        return database.column("select entry from audit");
    }

    private static void inANewTransaction(String sql) {
        TransactionTemplate template = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
        template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        template.executeWithoutResult(
                status -> context.getBean(JdbcTemplate.class).execute(sql));
    }

    @Test
    void theResultHasItsLazyCollectionAndItsNewVersion() {
        assertThat(handOver().output().orElseThrow()).contains("\"items\":[\"tea\"]", "\"version\":1");
        assertThat(database.column("select owner from basket")).containsExactly("Ben");
        assertThat(audit()).containsExactly("Ben");
    }

    @Test
    void soHasTheResultOfARead() {
        // More often than the pool has connections.
        for (int i = 0; i < 12; i++) {
            assertThat(Apps.call(context, "show", "{}").output().orElseThrow()).contains("\"items\":[\"tea\"]");
        }
    }

    /** Shares this application's JPA, since a second one is slow to start. */
    @Test
    void aReadWithNoTransactionHasItsLazyCollectionOnlyUnderOpenInView(@TempDir Path directory) {
        EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
        ApplicationContextRunner application = Apps.withLedgerIn(directory)
                .withBean(PlatformTransactionManager.class, () -> new JpaTransactionManager(factory))
                .withBean(
                        Window.class, () -> new Window(SharedEntityManagerCreator.createSharedEntityManager(factory)));
        OpenEntityManagerInViewInterceptor openInView = new OpenEntityManagerInViewInterceptor();
        openInView.setEntityManagerFactory(factory);

        application.run(
                plain -> assertThat(Apps.call(plain, "look", "{}").output()).isEmpty());
        application
                .withBean(
                        "openEntityManagerInViewInterceptor",
                        OpenEntityManagerInViewInterceptor.class,
                        () -> openInView)
                .run(web -> assertThat(Apps.call(web, "look", "{}").output().orElseThrow())
                        .contains("\"items\":[\"tea\"]"));
    }

    @Test
    void aReadWhoseEntitiesWereDetachedSavesNoChangeToThem() {
        assertThat(Apps.call(context, "maskedOwner", "{}").output().orElseThrow())
                .contains("A**");
        assertThat(database.column("select owner from basket")).containsExactly("Ana");
    }

    @Test
    void theToolsIsolationLevelHolds() {
        assertThat(Apps.call(context, "isolation", "{}").output().orElseThrow()).contains("serializable");
    }

    private static Consumer<Basket> beforeCommit(Runnable listener) {
        return basket -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                listener.run();
            }
        });
    }

    static Stream<Named<Consumer<Basket>>> commonplaceFailures() {
        return Stream.of(
                Named.of("orElseThrow", basket -> {
                    Object unused = Optional.empty().orElseThrow();
                }),
                Named.of("IllegalStateException", basket -> {
                    throw new IllegalStateException("secret");
                }),
                Named.of("validation of the entity", basket -> basket.owner = " "),
                Named.of("a value too long", basket -> basket.owner = "a secret that is too long"),
                Named.of("ResponseStatusException", basket -> {
                    throw new ResponseStatusException(HttpStatus.NOT_FOUND, "secret");
                }),
                Named.of("ToolErrorVisibleToLlm", basket -> {
                    throw new ForTheModel();
                }),
                Named.of(
                        "marked for rollback",
                        basket -> new TransactionTemplate(context.getBean(PlatformTransactionManager.class))
                                .executeWithoutResult(status -> status.setRollbackOnly())),
                Named.of(
                        "REQUIRES_NEW in a listener",
                        beforeCommit(() -> inANewTransaction("insert into audit values ('apart')"))),
                Named.of("an SQL error that a listener swallows", beforeCommit(() -> {
                    try {
                        context.getBean(JdbcTemplate.class)
                                .update("insert into basket (id, version, owner) values ('B1', 0, 'Cy')");
                    } catch (DuplicateKeyException alreadyThere) {
                        // PostgreSQL has now aborted the transaction, and will answer its commit with a rollback.
                    }
                })),
                Named.of("REQUIRES_NEW", basket -> inANewTransaction("insert into audit values ('apart')")));
    }

    @ParameterizedTest
    @MethodSource("commonplaceFailures")
    void aFailureIsRolledBackAndNeedsNoPerson(Consumer<Basket> failure) {
        STEPS.add(failure);

        Outcome outcome = handOver();

        assertThat(outcome.status()).isEqualTo(FAILED);
        assertThat(outcome.effect()).isEqualTo(Effect.NOT_APPLIED);
        assertThat(outcome.message().orElse("")).doesNotContain("secret");
        assertThat(database.column("select owner from basket")).containsExactly("Ana");
        assertThat(audit()).isEmpty();
    }

    @Test
    void anErrorThatIsMeantForTheModelReachesIt() {
        STEPS.add(basket -> {
            throw new ForTheModel();
        });

        assertThat(handOver().message()).contains("The basket is locked");
    }

    @Test
    void anOptimisticLockIsRetried() {
        STEPS.add(basket -> database.execute("update basket set version = 7"));

        assertThat(handOver().output().orElseThrow()).contains("\"version\":8");
        assertThat(audit()).containsExactly("Ben");
    }

    @Test
    void workAfterTheCommitMayHaveItsOwnTransactionAndMayFail() {
        STEPS.add(basket -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                inANewTransaction("insert into audit values ('afterwards')");
                throw new IllegalStateException("The mail server is down");
            }
        }));

        assertThat(handOver().status()).isEqualTo(SUCCEEDED);
        assertThat(audit()).containsExactly("Ben", "afterwards");
    }

    @Test
    void aCommitOnSpringsOwnConnectionIsNotTakenForARollback() {
        STEPS.add(basket -> {
            context.getBean(JdbcTemplate.class).execute((ConnectionCallback<Void>) connection -> {
                connection.commit();
                return null;
            });
            throw new IllegalStateException();
        });

        assertThat(handOver().effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(audit()).containsExactly("Ben");
    }

    private static ApplicationContextRunner withoutJpa(DataSource dataSource, Path directory) {
        return Apps.withLedgerIn(directory)
                .withBean(PlatformTransactionManager.class, () -> new JdbcTransactionManager(dataSource))
                .withBean(Audit.class, () -> new Audit(new JdbcTemplate(dataSource)));
    }

    @Test
    void withoutJpaATemplateAndTheConnectionShareTheTransaction(@TempDir Path directory) {
        withoutJpa(database.dataSource(), directory).run(plain -> {
            assertThat(Apps.call(plain, "note", "{\"fail\":true}").status()).isEqualTo(FAILED);
            assertThat(Apps.call(plain, "note", "{\"fail\":false}").status()).isEqualTo(SUCCEEDED);
        });

        assertThat(audit()).containsExactly("template", "connection");
    }

    @Test
    void aDataSourceThatRoutesStopsStartUp(@TempDir Path directory) {
        AbstractRoutingDataSource routing = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return "tenant";
            }
        };
        routing.setTargetDataSources(Map.of("tenant", database.dataSource()));
        routing.afterPropertiesSet();

        withoutJpa(routing, directory)
                .run(failed -> assertThat(failed).getFailure().rootCause().hasMessageContaining("routes to several"));
    }
}
