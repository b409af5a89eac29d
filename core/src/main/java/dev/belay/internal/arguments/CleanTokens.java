package dev.belay.internal.arguments;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import dev.belay.internal.arguments.shape.InputCheck;
import dev.belay.internal.arguments.shape.ListShape;
import dev.belay.internal.arguments.shape.ObjectShape;
import dev.belay.internal.arguments.shape.Shape;
import dev.belay.internal.arguments.shape.WrapperShape;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lets Jackson bind a read straight from its text, with no tree in between, as long as the text needs no cleaning. That
 * saves a fifth of a large read's time. It refuses nothing: at the first token that it is not sure of, such as the start
 * of a map, it gives up, and the call is bound again through {@link Shape#accept}. Not thread-safe.
 */
final class CleanTokens extends JsonParserDelegate {
    private final InputCheck input;
    private Level level;

    /** An IOException, because Jackson passes those on unwrapped. */
    private static final class Unsure extends IOException {
        private static final long serialVersionUID = 1L;

        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }

    /** A list or an object that is open, the shape of its next value, and the bits of the properties seen in it. */
    private static final class Level {
        final @Nullable Level outer;
        /** Null for a list, and outside the arguments. */
        final @Nullable ObjectShape object;

        Shape next;
        long seen;

        Level(@Nullable Level outer, @Nullable ObjectShape object, Shape next) {
            this.outer = outer;
            this.object = object;
            this.next = next;
        }
    }

    CleanTokens(JsonParser parser, Shape root, InputCheck input) {
        super(parser);
        this.input = input;
        this.level = new Level(null, null, root);
    }

    @Override
    public @Nullable JsonToken nextToken() throws IOException {
        if (level.object != null && !delegate.hasToken(JsonToken.FIELD_NAME)) {
            return nextName(level.object);
        }
        JsonToken token = delegate.nextToken();
        if (token == JsonToken.END_ARRAY) {
            level = Objects.requireNonNull(level.outer);
        } else if (token != null) {
            value(token, level.next);
        }
        return token;
    }

    /** Callers mostly keep the schema's order, and the parser is quicker to confirm a name than to read one. */
    private JsonToken nextName(ObjectShape object) throws IOException {
        ObjectShape.Member expected = object.memberAt(Long.bitCount(level.seen));
        if (expected == null) {
            delegate.nextToken();
        } else if (delegate.nextFieldName(expected.name())) {
            return enter(expected);
        }
        if (delegate.hasToken(JsonToken.FIELD_NAME)) {
            return enter(object.member(delegate.currentName()));
        }
        if (!delegate.hasToken(JsonToken.END_OBJECT) || !object.isComplete(level.seen)) {
            throw new Unsure();
        }
        level = Objects.requireNonNull(level.outer);
        return JsonToken.END_OBJECT;
    }

    private JsonToken enter(ObjectShape.@Nullable Member member) throws Unsure {
        if (member == null || member.bit() == 0 || (level.seen & member.bit()) != 0) {
            throw new Unsure();
        }
        level.seen |= member.bit();
        level.next = member.property().shape();
        return JsonToken.FIELD_NAME;
    }

    private void value(JsonToken token, Shape shape) throws IOException {
        if (shape instanceof WrapperShape wrapper) {
            value(token, wrapper.content().shape());
        } else if (token == JsonToken.START_ARRAY && shape instanceof ListShape list) {
            level = new Level(level, null, list.element());
        } else if (token == JsonToken.START_OBJECT && shape instanceof ObjectShape object) {
            level = new Level(level, object, object);
        } else if (!token.isScalarValue() || !shape.isClean(token, delegate, input)) {
            throw new Unsure();
        }
    }

    // Whichever of these a version of Jackson forwards to the delegate, no token may pass unseen.

    @Override
    public @Nullable String nextFieldName() throws IOException {
        return nextToken() == JsonToken.FIELD_NAME ? currentName() : null;
    }

    @Override
    public @Nullable String nextTextValue() throws IOException {
        return nextToken() == JsonToken.VALUE_STRING ? getText() : null;
    }

    @Override
    public JsonToken nextValue() throws IOException {
        throw new Unsure();
    }

    @Override
    public JsonParser skipChildren() throws IOException {
        throw new Unsure();
    }
}
