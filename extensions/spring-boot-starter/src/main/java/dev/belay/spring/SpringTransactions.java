package dev.belay.spring;

import dev.belay.spi.ToolDefinition;
import dev.belay.spi.TransactionSource;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Begins a transactional tool's transaction in one of the application's transaction managers, so that JPA, {@code JdbcTemplate}
 * and {@code @Transactional} methods join it. With JPA it also keeps a read's session open until its result is written. Thread-safe.
 *
 * <p>The starter makes one for the single or primary manager. For another, pass one to {@code Belay.Builder.transactions} in a
 * {@link BelayCustomizer}.
 */
public final class SpringTransactions implements TransactionSource {
    private static final Logger LOG = LoggerFactory.getLogger(SpringTransactions.class);
    private static final boolean HAS_JPA = isPresent("org.springframework.orm.jpa.JpaTransactionManager")
            && isPresent("jakarta.persistence.EntityManager");

    private final PlatformTransactionManager manager;
    private final boolean openInView;
    private final TransactionAttributeSource annotations = new AnnotationTransactionAttributeSource(false);

    public SpringTransactions(PlatformTransactionManager manager) {
        this(manager, false);
    }

    SpringTransactions(PlatformTransactionManager manager, boolean openInView) {
        this.manager = manager;
        this.openInView = openInView;
    }

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, SpringTransactions.class.getClassLoader());
    }

    @Override
    public OpenTransaction begin(Duration timeout) throws SQLException {
        return begin(timeout, TransactionDefinition.ISOLATION_DEFAULT);
    }

    /** Spring ignores the isolation level of a method that joins a transaction, so the tool's is set as this one begins. */
    @Override
    public OpenTransaction begin(Duration timeout, ToolDefinition tool) throws SQLException {
        return begin(
                timeout,
                declaredBy(tool)
                        .map(TransactionAttribute::getIsolationLevel)
                        .orElse(TransactionDefinition.ISOLATION_DEFAULT));
    }

    private Optional<TransactionAttribute> declaredBy(ToolDefinition tool) {
        Class<?> type = tool.target().map(AopProxyUtils::ultimateTargetClass).orElse(null);
        return tool.method().map(method -> annotations.getTransactionAttribute(method, type));
    }

    private OpenTransaction begin(Duration timeout, int isolation) throws SQLException {
        DataSource dataSource = dataSource();
        DefaultTransactionDefinition definition =
                new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        definition.setTimeout((int) Math.min(timeout.toSeconds() + 1, Integer.MAX_VALUE));
        definition.setIsolationLevel(isolation);
        TransactionStatus status = manager.getTransaction(definition);
        try {
            if (!TransactionSynchronizationManager.hasResource(dataSource)) {
                throw new IllegalStateException("The transaction manager does not share its JDBC connection. Give the"
                        + " EntityManagerFactory a JpaVendorAdapter, as Spring Boot does.");
            }
            Managed transaction = new Managed(status, DataSourceUtils.getConnection(dataSource));
            TransactionSynchronizationManager.registerSynchronization(transaction.new NoSuspension());
            return transaction;
        } catch (RuntimeException e) {
            manager.rollback(status);
            throw e;
        }
    }

    private DataSource dataSource() throws SQLException {
        DataSource dataSource = manager instanceof DataSourceTransactionManager jdbc
                ? jdbc.getDataSource()
                : HAS_JPA ? Jpa.dataSourceOf(manager) : null;
        if (dataSource == null) {
            throw new IllegalStateException("Transactional tools need a JDBC or JPA transaction manager that knows its"
                    + " DataSource, but the application's is a "
                    + manager.getClass().getName());
        }
        if (dataSource.isWrapperFor(AbstractRoutingDataSource.class)) {
            throw new IllegalStateException(
                    "The transaction manager's DataSource routes to several databases, so recovery"
                            + " could look for a commit in the wrong one. Give Belay a SpringTransactions for one database.");
        }
        return dataSource;
    }

    /**
     * Only where the read's entities are managed anyway. Elsewhere they are detached, and a session would let a later
     * transaction save a change that was meant for the model alone.
     */
    @Override
    public Optional<AutoCloseable> openForRead(ToolDefinition read) {
        boolean managed = openInView
                || declaredBy(read)
                        .filter(declared ->
                                declared.getPropagationBehavior() == TransactionDefinition.PROPAGATION_REQUIRED)
                        .isPresent();
        return HAS_JPA && managed ? Jpa.openSession(manager) : Optional.empty();
    }

    private final class Managed implements OpenTransaction {
        private final TransactionStatus status;
        private final Connection connection;
        private boolean ending;

        Managed(TransactionStatus status, Connection connection) {
            this.status = status;
            this.connection = connection;
        }

        @Override
        public Connection connection() {
            return connection;
        }

        @Override
        public void flush() {
            status.flush();
        }

        @Override
        public void commit() {
            manager.commit(status);
        }

        @Override
        public void commitAfter(Callable<?> lastStep) throws Exception {
            // It has the lowest precedence and is registered last, so it follows every listener.
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    try {
                        lastStep.call();
                    } catch (Exception e) {
                        throw new LastStepFailed(e);
                    }
                }
            });
            try {
                commit();
            } catch (LastStepFailed e) {
                throw e.failure;
            }
        }

        @Override
        public void close() {
            if (!status.isCompleted()) {
                manager.rollback(status);
            }
        }

        /** What a tool changed outside the transaction would survive its rollback, and be made again by the retry. */
        private final class NoSuspension implements TransactionSynchronization {
            @Override
            public int getOrder() {
                // Before any other has been suspended.
                return Ordered.HIGHEST_PRECEDENCE;
            }

            @Override
            public void afterCommit() {
                ending = true;
            }

            @Override
            public void suspend() {
                if (!ending) {
                    String problem = "A transactional tool cannot leave its transaction, as REQUIRES_NEW and"
                            + " NOT_SUPPORTED do. Join it, or do that work after the commit.";
                    LOG.error(problem);
                    // Not a TransactionException: after one from a listener, Spring does not roll back.
                    throw new IllegalStateException(problem);
                }
            }
        }
    }

    /** Carries a checked exception through Spring's commit. */
    private static final class LastStepFailed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final Exception failure;

        LastStepFailed(Exception failure) {
            super(failure);
            this.failure = failure;
        }
    }

    /** Apart, so that JPA's classes are loaded only where they exist. */
    private static final class Jpa {
        static @Nullable DataSource dataSourceOf(PlatformTransactionManager manager) {
            return manager instanceof JpaTransactionManager jpa ? jpa.getDataSource() : null;
        }

        /** As open-in-view does for a request. It takes no connection unless the read uses it. */
        static Optional<AutoCloseable> openSession(PlatformTransactionManager manager) {
            EntityManagerFactory factory =
                    manager instanceof JpaTransactionManager jpa ? jpa.getEntityManagerFactory() : null;
            if (factory == null || TransactionSynchronizationManager.hasResource(factory)) {
                return Optional.empty();
            }
            EntityManager session = factory.createEntityManager();
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(session));
            return Optional.of(() -> {
                TransactionSynchronizationManager.unbindResource(factory);
                EntityManagerFactoryUtils.closeEntityManager(session);
            });
        }
    }
}
