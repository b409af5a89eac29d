package dev.belay;

/**
 * Caps on what a model may send and see. A call past one is refused at once, and a long result is cut. Immutable.
 *
 * <p>Sizes are in UTF-8, and the zeros that exponents stand for have a second allowance of {@code argumentBytes}. The
 * depth includes objects and lists inside strings. Calls past {@code callsPerReply} get {@code INVALID_INPUT}, and do
 * not run.
 *
 * @param argumentBytes the size of one call's arguments; 1 MiB by default
 * @param depth how deeply arguments may nest; 64 by default
 * @param numberDigits the digits of a number, written out in full; 1,000 by default
 * @param shownResultBytes how much of a result the model is shown; 256 KiB by default
 * @param callsPerReply the tool calls in one reply of the model; 128 by default
 */
public record InputLimits(int argumentBytes, int depth, int numberDigits, int shownResultBytes, int callsPerReply) {
    public InputLimits {
        Require.positive("argumentBytes", argumentBytes);
        Require.positive("depth", depth);
        Require.positive("numberDigits", numberDigits);
        Require.positive("shownResultBytes", shownResultBytes);
        Require.positive("callsPerReply", callsPerReply);
    }

    public static InputLimits defaults() {
        return new InputLimits(1 << 20, 64, 1000, 256 << 10, 128);
    }

    public InputLimits withArgumentBytes(int argumentBytes) {
        return new InputLimits(argumentBytes, depth, numberDigits, shownResultBytes, callsPerReply);
    }

    public InputLimits withDepth(int depth) {
        return new InputLimits(argumentBytes, depth, numberDigits, shownResultBytes, callsPerReply);
    }

    public InputLimits withNumberDigits(int numberDigits) {
        return new InputLimits(argumentBytes, depth, numberDigits, shownResultBytes, callsPerReply);
    }

    public InputLimits withShownResultBytes(int shownResultBytes) {
        return new InputLimits(argumentBytes, depth, numberDigits, shownResultBytes, callsPerReply);
    }

    public InputLimits withCallsPerReply(int callsPerReply) {
        return new InputLimits(argumentBytes, depth, numberDigits, shownResultBytes, callsPerReply);
    }
}
