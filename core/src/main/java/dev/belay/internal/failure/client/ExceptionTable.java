package dev.belay.internal.failure.client;

import static dev.belay.Failure.notApplied;
import static dev.belay.Failure.unknown;

import com.fasterxml.jackson.core.JacksonException;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureClassifier;
import dev.belay.FailureContext;
import dev.belay.internal.Foreign;
import dev.belay.internal.failure.response.Conflicts;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;

/**
 * What exceptions without a response mean. The first row that matches decides. Only a missing connection or a refused
 * stream shows that nothing was done.
 */
public final class ExceptionTable implements FailureClassifier {
    private static final Failure NEVER_SENT = notApplied(FailureClass.TRANSIENT);
    private static final Failure OUTAGE = unknown(FailureClass.TRANSIENT);
    private static final String AWS = "software.amazon.awssdk.core.exception.";
    private static final String DAO = "org.springframework.dao.";
    private static final String MODEL = "dev.langchain4j.exception.";

    private record Row(Predicate<Throwable> matches, Function<FailureContext, Failure> meaning) {
        Row(Predicate<Throwable> matches, Failure meaning) {
            this(matches, context -> meaning);
        }
    }

    public static final ExceptionTable TRANSPORT = new ExceptionTable(
            // Even for a refused connection: the HttpURLConnection underneath may have been resending a POST.
            new Row(is("com.stripe.exception.ApiConnectionException"), OUTAGE),
            new Row(is(AWS + "ApiCallTimeoutException", AWS + "ApiCallAttemptTimeoutException"), OUTAGE),
            new Row(ExceptionTable::isBadCertificate, notApplied(FailureClass.DENIED)),
            // How OkHttp and Apache refuse a certificate that was made for another host.
            new Row(is("javax.net.ssl.SSLPeerUnverifiedException"), notApplied(FailureClass.DENIED)),
            new Row(is("javax.net.ssl.SSLHandshakeException"), NEVER_SENT),
            new Row(is("java.net.ConnectException", "java.net.http.HttpConnectTimeoutException"), NEVER_SENT),
            new Row(is("java.net.UnknownHostException", "java.nio.channels.UnresolvedAddressException"), NEVER_SENT),
            new Row(is("java.net.NoRouteToHostException"), NEVER_SENT),
            new Row(is("org.apache.http.conn.ConnectTimeoutException"), NEVER_SENT),
            new Row(is("org.apache.hc.client5.http.ConnectTimeoutException"), NEVER_SENT),
            new Row(is("org.apache.hc.core5.http.ConnectionRequestTimeoutException"), NEVER_SENT),
            // HTTP/2 promises that such a request was not processed. The JDK's client sends it again by itself.
            new Row(
                    is("okhttp3.internal.http2.StreamResetException")
                            .and(link -> String.valueOf(link.getMessage()).endsWith("REFUSED_STREAM")),
                    NEVER_SENT),
            new Row(
                    is("java.lang.InterruptedException", "java.util.concurrent.CancellationException"),
                    unknown(FailureClass.CANCELLED)),
            // The tool may have wanted the file at any point, even after its change.
            new Row(
                    is("java.io.FileNotFoundException", "java.nio.file.NoSuchFileException"),
                    unknown(FailureClass.NOT_FOUND)),
            // These are I/O exceptions by type, but no outage, and must not open a breaker.
            new Row(
                    is("java.nio.file.FileSystemException", "java.net.MalformedURLException")
                            .or(ExceptionTable::isBadJson),
                    unknown(FailureClass.UNCLASSIFIED)),
            new Row(is("java.util.concurrent.TimeoutException"), OUTAGE),
            // WebClient's responseTimeout, on Reactor Netty.
            new Row(is("io.netty.handler.timeout.TimeoutException"), OUTAGE),
            new Row(link -> link instanceof IOException && !isIoWrapper(link), OUTAGE));

    /** Subclasses come first. {@code RetriableException} covers timeouts and internal server errors, among others. */
    public static final ExceptionTable LANGCHAIN4J = new ExceptionTable(
            new Row(is(MODEL + "RateLimitException"), notApplied(FailureClass.RATE_LIMITED)),
            new Row(is(MODEL + "AuthenticationException"), notApplied(FailureClass.DENIED)),
            new Row(is(MODEL + "ModelNotFoundException"), notApplied(FailureClass.NOT_FOUND)),
            new Row(is(MODEL + "ContentFilteredException"), notApplied(FailureClass.REJECTED)),
            new Row(is(MODEL + "InvalidRequestException"), notApplied(FailureClass.INVALID_INPUT)),
            new Row(is(MODEL + "UnsupportedFeatureException"), notApplied(FailureClass.UNSUPPORTED)),
            new Row(is(MODEL + "UnresolvedModelServerException"), NEVER_SENT),
            new Row(is(MODEL + "RetriableException"), OUTAGE));

    /** For a driver or pool that gives no known SQLState. */
    public static final ExceptionTable JDBC = new ExceptionTable(
            new Row(is("java.sql.SQLTransientException", "java.sql.SQLRecoverableException"), OUTAGE));

    /** For Spring's data-access exceptions that have no SQLState beneath them. Subclasses come first. */
    public static final ExceptionTable SPRING_DATA = new ExceptionTable(
            new Row(is(DAO + "DuplicateKeyException"), Conflicts::alreadyExists),
            new Row(is(DAO + "DataIntegrityViolationException"), notApplied(FailureClass.CONFLICT)),
            new Row(is(DAO + "ConcurrencyFailureException"), Conflicts.CONTENTION),
            // Spring does not translate what an EntityManager throws outside a repository.
            new Row(
                    is("jakarta.persistence.OptimisticLockException", "org.hibernate.StaleStateException"),
                    Conflicts.CONTENTION),
            new Row(
                    is(
                            DAO + "EmptyResultDataAccessException",
                            "org.springframework.orm.ObjectRetrievalFailureException"),
                    notApplied(FailureClass.NOT_FOUND)),
            new Row(is(DAO + "PermissionDeniedDataAccessException"), notApplied(FailureClass.DENIED)),
            new Row(is("org.springframework.jdbc.CannotGetJdbcConnectionException"), NEVER_SENT),
            new Row(is("org.springframework.transaction.CannotCreateTransactionException"), NEVER_SENT),
            new Row(is(DAO + "TransientDataAccessException", DAO + "RecoverableDataAccessException"), OUTAGE),
            new Row(is(DAO + "DataAccessResourceFailureException"), OUTAGE));

    /** For a plain {@code IOException} whose cause meant nothing. */
    public static final ExceptionTable IO_WRAPPER = new ExceptionTable(new Row(ExceptionTable::isIoWrapper, OUTAGE));

    private final List<Row> rows;

    private ExceptionTable(Row... rows) {
        this.rows = List.of(rows);
    }

    @Override
    public Optional<Failure> classify(Throwable link, FailureContext context) {
        return rows.stream()
                .filter(row -> row.matches().test(link))
                .findFirst()
                .map(row -> row.meaning().apply(context));
    }

    private static Predicate<Throwable> is(String... types) {
        return link -> Stream.of(types).anyMatch(new Foreign(link)::is);
    }

    private static boolean isBadCertificate(Throwable link) {
        return link instanceof SSLHandshakeException
                && Causes.all(link).stream().anyMatch(CertificateException.class::isInstance);
    }

    /** Jackson also wraps a stream that broke while it was reading, which is an outage. */
    private static boolean isBadJson(Throwable link) {
        return link instanceof JacksonException
                && Causes.all(link).stream()
                        .noneMatch(cause -> cause instanceof IOException && !(cause instanceof JacksonException));
    }

    private static boolean isIoWrapper(Throwable link) {
        return link.getClass() == IOException.class && link.getCause() != null;
    }
}
