package dev.belay.mcp;

/** Allows work in proportion to an input's length. Not thread-safe. */
final class Meter {
    private static final int FREE_STEPS = 100_000;
    private static final int STEPS_PER_CHARACTER = 100;

    private long left;

    /** The allowance is used up. */
    static final class Spent extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    Meter(int inputLength) {
        left = FREE_STEPS + (long) STEPS_PER_CHARACTER * inputLength;
    }

    void step() {
        if (--left < 0) {
            throw new Spent();
        }
    }
}
