package dev.belay.internal.failure;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClassifier;
import dev.belay.FailureContext;
import dev.belay.ToolFailure;
import dev.belay.internal.failure.client.Causes;
import dev.belay.internal.failure.client.ExceptionTable;
import dev.belay.internal.failure.client.Grpc;
import dev.belay.internal.failure.client.HttpClients;
import dev.belay.internal.failure.client.Jdbc;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The default rules. The outermost exception that says something definite decides. */
public final class BuiltInClassifier implements FailureClassifier {
    public static final BuiltInClassifier INSTANCE = new BuiltInClassifier();

    /** Each reads one exception, and not its causes. */
    private static final List<FailureClassifier> DEFINITE = List.of(
            BuiltInClassifier::toolFailure,
            HttpClients::classify,
            Grpc::classify,
            Jdbc::classify,
            ExceptionTable.TRANSPORT);

    /** Asked only if no cause was definite, since a cause knows more. Each is tried on the whole chain before the next. */
    private static final List<FailureClassifier> FALLBACKS = List.of(
            HttpClients::classifyLangChain4j,
            ExceptionTable.LANGCHAIN4J,
            ExceptionTable.JDBC,
            ExceptionTable.SPRING_DATA,
            ExceptionTable.IO_WRAPPER,
            HttpClients::classifyFramework);

    private BuiltInClassifier() {}

    @Override
    public Optional<Failure> classify(Throwable error, FailureContext context) {
        List<Throwable> chain = Causes.all(error);
        Optional<Failure> failure = first(chain, DEFINITE, context);
        for (FailureClassifier rule : FALLBACKS) {
            failure = failure.or(() -> first(chain, List.of(rule), context));
        }
        return failure.map(found -> found.effect() == Effect.NOT_APPLIED
                        && (HttpClients.requestsSent(error) > 1 || hidesDoubt(chain, context))
                ? found.withEffect(Effect.UNKNOWN)
                : found);
    }

    /** Whether this exception, its causes aside, is one after which a change may have been made. */
    static boolean leavesDoubt(Throwable link, FailureContext context) {
        return isUnknown(first(List.of(link), DEFINITE, context));
    }

    /** OkHttp and others attach the failures of the requests that they resent as suppressed exceptions. */
    private static boolean hidesDoubt(List<Throwable> chain, FailureContext context) {
        return chain.stream()
                .flatMap(link -> Arrays.stream(link.getSuppressed()))
                .map(Causes::all)
                .anyMatch(earlier ->
                        isUnknown(first(earlier, DEFINITE, context).or(() -> first(earlier, FALLBACKS, context))));
    }

    private static boolean isUnknown(Optional<Failure> failure) {
        return failure.isPresent() && failure.get().effect() == Effect.UNKNOWN;
    }

    /** The first answer that any of the rules gives, going from the outermost exception inwards. */
    static Optional<Failure> first(List<Throwable> chain, List<FailureClassifier> rules, FailureContext context) {
        for (Throwable link : chain) {
            for (FailureClassifier rule : rules) {
                Optional<Failure> failure = rule.classify(link, context);
                if (failure.isPresent()) {
                    return failure;
                }
            }
        }
        return Optional.empty();
    }

    private static Optional<Failure> toolFailure(Throwable link, FailureContext context) {
        return link instanceof ToolFailure own ? own.failure() : Optional.empty();
    }
}
