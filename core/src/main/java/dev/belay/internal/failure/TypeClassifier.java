package dev.belay.internal.failure;

import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClassifier;
import dev.belay.FailureContext;
import dev.belay.internal.failure.client.Causes;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Gives the application's meaning to one type of exception, wherever it is among the causes. */
public record TypeClassifier<E extends Throwable>(Class<E> type, Function<? super E, Optional<Failure>> meaning)
        implements FailureClassifier {

    @Override
    public Optional<Failure> classify(Throwable error, FailureContext context) {
        List<Throwable> chain = Causes.all(error);
        for (int depth = 0; depth < chain.size(); depth++) {
            Throwable link = chain.get(depth);
            Optional<Failure> failure = type.isInstance(link) ? meaning.apply(type.cast(link)) : Optional.empty();
            if (failure.isPresent()) {
                // An outer exception came later. If it leaves a doubt, the code went on after this one, and may have
                // made a change.
                boolean doubtFollowed = chain.subList(0, depth).stream()
                        .anyMatch(later -> BuiltInClassifier.leavesDoubt(later, context));
                return doubtFollowed ? failure.map(found -> found.withEffect(Effect.UNKNOWN)) : failure;
            }
        }
        return Optional.empty();
    }
}
