package dev.belay.internal.tool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.ErrorResult;
import dev.belay.internal.Foreign;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A result whose text opens with {@code Error:}, which is how tools written for LangChain4j often report a failure. */
final class ReturnedError extends ErrorResult {
    private static final long serialVersionUID = 1L;

    private static final Pattern OPENING = Pattern.compile("[\\s\\p{Z}\\p{Cf}]*+error\\h*+:", Pattern.CASE_INSENSITIVE);
    private static final String TEXT_CONTENT = "dev.langchain4j.data.message.TextContent";

    private final transient @Nullable Object result;

    private ReturnedError(String text, @Nullable Object result) {
        super(text);
        this.result = result;
    }

    /** Empty for any other result. */
    static Optional<ReturnedError> in(@Nullable Object result) {
        String text = textOf(result);
        return text != null && OPENING.matcher(text).lookingAt()
                ? Optional.of(new ReturnedError(text.strip(), result))
                : Optional.empty();
    }

    /** The value as the tool returned it. */
    @Nullable
    Object result() {
        return result;
    }

    private static @Nullable String textOf(@Nullable Object result) {
        if (result instanceof Optional<?> optional) {
            return textOf(optional.orElse(null));
        }
        if (result instanceof List<?> parts && !parts.isEmpty() && new Foreign(parts.get(0)).is(TEXT_CONTENT)) {
            return textOf(parts.get(0));
        }
        if (new Foreign(result).is(TEXT_CONTENT)) {
            return new Foreign(result).call("text").text();
        }
        if (result instanceof JsonNode node) {
            return node.textValue();
        }
        return result instanceof CharSequence text ? text.toString() : null;
    }
}
