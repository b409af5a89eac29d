package dev.belay.internal.failure;

import dev.belay.ErrorResult;
import dev.belay.internal.Foreign;
import java.util.Optional;

/** Finds the text in an exception that was written to be read by a model. */
final class ModelText {
    private ModelText() {}

    static Optional<String> in(Throwable error) {
        if (error instanceof ErrorResult result) {
            return Optional.of(result.text());
        }
        Foreign foreign = new Foreign(error);
        return foreign.hasInterface("dev.langchain4j.exception.ToolErrorVisibleToLlm")
                ? foreign.call("messageForLlm").as(String.class)
                : Optional.empty();
    }
}
