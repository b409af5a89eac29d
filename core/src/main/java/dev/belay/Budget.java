package dev.belay;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one task may spend. Each cap is checked before the spending. Start from {@link #defaults()}. Immutable.
 *
 * <p>A call past a cap gets {@code BUDGET_EXHAUSTED}, as {@code TOOL_UNAVAILABLE} or, for a repeat, {@code BLOCKED}. So
 * do the calls of a reply that used up the rounds, tokens or money, since the model could never see their results.
 * Every call in the chat memory then has a result, and the report's {@code stoppedBy} says why the task ended.
 */
public final class Budget {
    // Written only on a fresh copy, before a with-method returns it.
    private @Nullable Duration time;
    private int modelRounds = 50;
    private int toolCalls = Integer.MAX_VALUE;
    private int sideEffects = Integer.MAX_VALUE;
    private int repairs = 2;
    private int repeats = 2;
    private long tokens = Long.MAX_VALUE;
    private @Nullable Cost cost;

    private Budget() {}

    /** 50 model rounds, 2 repairs for each tool, 2 deliberate repeats, and no other cap. */
    public static Budget defaults() {
        return new Budget();
    }

    /** Caps the time from the task's start. Every call's deadline falls within it. */
    public Budget withTime(Duration time) {
        Require.positive("time", time);
        return with(copy -> copy.time = time);
    }

    /**
     * Caps the requests to the model, not counting retries.
     *
     * <p>A request that fails counts as a round, with no tokens.
     */
    public Budget withModelRounds(int rounds) {
        Require.positive("modelRounds", rounds);
        return with(copy -> copy.modelRounds = rounds);
    }

    /** Caps the calls of all tools, whether or not they run. */
    public Budget withToolCalls(int calls) {
        Require.notNegative("toolCalls", calls);
        return with(copy -> copy.toolCalls = calls);
    }

    /** Caps the side effects that run or are put up for approval. */
    public Budget withSideEffects(int sideEffects) {
        Require.notNegative("sideEffects", sideEffects);
        return with(copy -> copy.sideEffects = sideEffects);
    }

    /**
     * Caps the further tries that each tool, and the final answer, get after failing validation.
     *
     * <p>A tool's own rejection uses up no repair, because a model may need several tries to find what a business rule
     * allows.
     */
    public Budget withRepairs(int repairs) {
        Require.notNegative("repairs", repairs);
        return with(copy -> copy.repairs = repairs);
    }

    /** Caps the operations made by {@code repeat_operation}. */
    public Budget withRepeats(int repeats) {
        Require.notNegative("repeats", repeats);
        return with(copy -> copy.repeats = repeats);
    }

    /**
     * Caps the model's input and output tokens together. Where a provider reports none, they are estimated. If the model
     * sets no limit on its replies, each gets what is left, and at most 4,096 tokens.
     *
     * <p>Input is estimated at a token for three bytes, and 1,000 for an image or other attachment. The provider's
     * counts then replace the estimate, and correct the next one. Cached input counts in full.
     */
    public Budget withTokens(long tokens) {
        Require.positive("tokens", tokens);
        return with(copy -> copy.tokens = tokens);
    }

    /**
     * Caps what the model's tokens cost. All three amounts are in one currency, of the application's choice. Replies are
     * limited as by {@link #withTokens}.
     *
     * <p>If your provider charges more for writing its cache, give that as the input price.
     *
     * @param inputPrice the price of a million input tokens, cached or not
     * @param outputPrice the price of a million output tokens
     */
    public Budget withCost(BigDecimal limit, BigDecimal inputPrice, BigDecimal outputPrice) {
        Cost checked = new Cost(limit, inputPrice, outputPrice);
        return with(copy -> copy.cost = checked);
    }

    public Optional<Duration> time() {
        return Optional.ofNullable(time);
    }

    public int modelRounds() {
        return modelRounds;
    }

    /** The cap, or {@link Integer#MAX_VALUE} if there is none. */
    public int toolCalls() {
        return toolCalls;
    }

    /** The cap, or {@link Integer#MAX_VALUE} if there is none. */
    public int sideEffects() {
        return sideEffects;
    }

    public int repairs() {
        return repairs;
    }

    public int repeats() {
        return repeats;
    }

    /** The cap, or {@link Long#MAX_VALUE} if there is none. */
    public long tokens() {
        return tokens;
    }

    public Optional<Cost> cost() {
        return Optional.ofNullable(cost);
    }

    /**
     * A cap on money, with the prices that it is counted in. Immutable.
     *
     * @param limit the most that a task may spend
     * @param inputPrice the price of a million input tokens
     * @param outputPrice the price of a million output tokens
     */
    public record Cost(BigDecimal limit, BigDecimal inputPrice, BigDecimal outputPrice) {
        public Cost {
            if (limit.signum() <= 0) {
                throw new IllegalArgumentException("The cost limit must be positive, but is " + limit);
            }
            if (inputPrice.signum() < 0 || outputPrice.signum() < 0) {
                throw new IllegalArgumentException(
                        "Prices must not be negative, but are " + inputPrice + " and " + outputPrice);
            }
        }

        /** What these tokens cost, with no rounding. */
        public BigDecimal of(long inputTokens, long outputTokens) {
            return inputPrice
                    .multiply(BigDecimal.valueOf(inputTokens))
                    .add(outputPrice.multiply(BigDecimal.valueOf(outputTokens)))
                    .movePointLeft(6);
        }
    }

    private Budget with(Consumer<Budget> change) {
        Budget copy = new Budget();
        copy.time = time;
        copy.modelRounds = modelRounds;
        copy.toolCalls = toolCalls;
        copy.sideEffects = sideEffects;
        copy.repairs = repairs;
        copy.repeats = repeats;
        copy.tokens = tokens;
        copy.cost = cost;
        change.accept(copy);
        return copy;
    }
}
