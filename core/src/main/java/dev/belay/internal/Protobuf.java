package dev.belay.internal;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A protobuf message, read by field number. Neither gRPC nor Kotlin needs protobuf-java, so its presence cannot be
 * assumed. A message that is malformed has no fields.
 */
public final class Protobuf {
    private final ByteBuffer bytes;

    private record Field(long number, long value, Protobuf content) {}

    public Protobuf(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Skips a first message, which starts with its length, and reads the one after it. */
    public static Protobuf afterDelimited(ByteBuffer both) {
        ByteBuffer rest = both.duplicate();
        int length = (int) varint(rest);
        return new Protobuf(rest.position(rest.position() + length).slice());
    }

    /** Each message or string in a field. */
    public Stream<Protobuf> all(int number) {
        return fields(number).map(Field::content);
    }

    /** The integer in a field; 0 if it is absent. */
    public long integer(int number) {
        return fields(number).mapToLong(Field::value).reduce(0, (earlier, later) -> later);
    }

    /** Whether a field holds a string with this text in it. */
    public boolean mentions(int number, String text) {
        return all(number)
                .anyMatch(string -> StandardCharsets.UTF_8
                        .decode(string.bytes.duplicate())
                        .toString()
                        .contains(text));
    }

    private Stream<Field> fields(int number) {
        List<Field> fields = new ArrayList<>();
        try {
            for (ByteBuffer rest = bytes.duplicate(); rest.hasRemaining(); ) {
                fields.add(next(rest));
            }
        } catch (BufferUnderflowException | IllegalArgumentException malformed) {
            return Stream.empty();
        }
        return fields.stream().filter(field -> field.number() == number);
    }

    private static Field next(ByteBuffer rest) {
        long tag = varint(rest);
        int wireType = (int) (tag & 7);
        long value = wireType == 0 ? varint(rest) : 0;
        long length = switch (wireType) {
            case 0 -> 0;
            case 1 -> Long.BYTES;
            case 2 -> varint(rest);
            case 5 -> Integer.BYTES;
            default -> throw new IllegalArgumentException("Unknown wire type");
        };
        if (length < 0 || length > rest.remaining()) {
            throw new BufferUnderflowException();
        }
        ByteBuffer content = rest.slice(rest.position(), (int) length);
        rest.position(rest.position() + (int) length);
        return new Field(tag >>> 3, value, new Protobuf(content));
    }

    private static long varint(ByteBuffer rest) {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = rest.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new IllegalArgumentException("A number is too long");
    }
}
