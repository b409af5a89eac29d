package dev.belay.langchain4j.internal;

import dev.belay.spi.ExceptionLog;
import dev.langchain4j.exception.NonRetriableException;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import java.lang.reflect.Field;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/**
 * One request to a model that retries by itself, as LangChain4j's do by default. What the model has tried again is not
 * tried once more by Belay, which would make nine requests of three.
 */
public final class OwnRetries {
    /** The providers' models show the setting in no other way than by these fields. */
    private static final Set<String> FIELDS = Set.of("maxRetries", "maximumRetries");

    private final Function<ChatRequest, ?> send;
    private volatile CompletableFuture<?> last = new CompletableFuture<>();

    public OwnRetries(Function<ChatRequest, ?> send) {
        this.send = send;
    }

    public static boolean areOn(ChatModel model) {
        for (Class<?> type = model.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                try {
                    if (FIELDS.contains(field.getName())
                            && field.trySetAccessible()
                            && field.get(model) instanceof Integer retries) {
                        return retries > 0;
                    }
                } catch (IllegalAccessException e) {
                    ExceptionLog.log("A model's retries could not be read", e);
                }
            }
        }
        return false;
    }

    public Object send(ChatRequest request) {
        try {
            Object reply = send.apply(request);
            if (reply instanceof CompletableFuture<?> future) {
                last = future;
            }
            return reply;
        } catch (RuntimeException e) {
            last = CompletableFuture.failedFuture(e);
            throw e;
        }
    }

    /**
     * Whether the model gave up after one request, so that Belay may retry. LangChain4j does that only for a {@link
     * NonRetriableException}, which is what {@code BelayHttpClient} always throws.
     */
    public boolean wereNotUsed() {
        return last.handle((reply, error) -> (error instanceof CompletionException ? error.getCause() : error)
                        instanceof NonRetriableException)
                .getNow(false);
    }
}
