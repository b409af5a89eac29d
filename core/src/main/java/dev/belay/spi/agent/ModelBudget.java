package dev.belay.spi.agent;

import dev.belay.Budget;
import dev.belay.spi.agent.Message.Call;
import dev.belay.spi.agent.Message.Role;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a task has spent on the model, against its budget. Not thread-safe. */
final class ModelBudget {
    /** Prose runs to about four bytes a token, and JSON and other scripts to about three. A budget should err high. */
    static final int BYTES_PER_TOKEN = 3;

    private static final int TOKENS_PER_MESSAGE = 4;
    private static final int TOKENS_PER_ATTACHMENT = 1000;

    /** For a model that sets no limit on its replies. Providers refuse one that is more than the model can write. */
    private static final int LONGEST_REPLY = 4096;

    private static final Logger LOG = LoggerFactory.getLogger(ModelBudget.class);

    private final Budget budget;
    private final boolean isCapped;
    private int rounds;
    private Tokens spent = new Tokens(0, 0);

    /** By how much the provider's last count of input passed the estimate, as it does for a long document. */
    private long unforeseenInput;

    record Tokens(long input, long output) {
        long total() {
            return input + output;
        }

        Tokens plus(Tokens more) {
            return new Tokens(input + more.input, output + more.output);
        }
    }

    ModelBudget(Budget budget) {
        this.budget = budget;
        this.isCapped = budget.tokens() < Long.MAX_VALUE || budget.cost().isPresent();
    }

    /** An estimate of the input, and the most output that the request allows, if it says. */
    Tokens expect(List<Message> messages, ModelClient<?, ?> model) {
        long input = unforeseenInput + model.toolTokens();
        for (Message message : messages) {
            input += estimate(message);
        }
        return new Tokens(input, model.replyLimit());
    }

    /** Why one more request of this size cannot be afforded. */
    Optional<StopReason> shortage(Tokens expected) {
        if (rounds >= budget.modelRounds()) {
            return Optional.of(StopReason.outOfBudget("model rounds"));
        }
        // A reply has at least one token.
        Tokens after = spent.plus(new Tokens(expected.input(), Math.max(1, expected.output())));
        if (after.total() > budget.tokens()) {
            return Optional.of(StopReason.outOfBudget("tokens"));
        }
        return budget.cost()
                .filter(cost -> cost.of(after.input(), after.output()).compareTo(cost.limit()) > 0)
                .map(cost -> StopReason.outOfBudget("money"));
    }

    /** A limit on the reply, if the request has none and a cap depends on one; otherwise 0. */
    int limitToAdd(Tokens expected) {
        return isCapped && expected.output() == 0
                ? (int) Math.min(LONGEST_REPLY, affordableOutput(spent.plus(expected)))
                : 0;
    }

    /** Why the turn ends when a reply has reached the limit that Belay added. */
    static StopReason cutShort(int limit) {
        if (limit < LONGEST_REPLY) {
            return StopReason.outOfBudget("tokens or money in the middle of a reply");
        }
        StopReason stop = StopReason.outOfBudget("room for a reply. Under a cap on tokens or money, a reply may have "
                + LONGEST_REPLY + " tokens; to allow more, set the model's own limit on output tokens");
        LOG.warn("{}", stop.explanation());
        return stop;
    }

    private long affordableOutput(Tokens before) {
        BigDecimal tokens = BigDecimal.valueOf(budget.tokens() - before.total());
        return budget.cost()
                .filter(cost -> cost.outputPrice().signum() > 0)
                .map(cost -> cost.limit()
                        .subtract(cost.of(before.input(), before.output()))
                        .divideToIntegralValue(cost.of(0, 1))
                        .min(tokens))
                .orElse(tokens)
                .max(BigDecimal.ZERO)
                .longValue();
    }

    /** Counts a round, and the tokens of its response if it had one. */
    void record(@Nullable Tokens used, Tokens expected) {
        rounds++;
        if (used != null) {
            spent = spent.plus(used);
            unforeseenInput = Math.max(0, unforeseenInput + used.input() - expected.input());
        }
    }

    /** The provider's counts, and estimates for those that it left out. */
    Tokens used(ModelClient.Usage usage, Tokens expected, Supplier<Message> reply) {
        long input = usage.input() > 0 ? usage.input() : expected.input();
        long output = usage.output() > 0 ? usage.output() : estimate(reply.get());
        // Gemini bills thinking as output, but shows it only in the total.
        return new Tokens(input, Math.max(output, usage.total() - input));
    }

    private long estimate(Message message) {
        long tokens = TOKENS_PER_MESSAGE
                + estimate(message.thinking())
                + (long) message.attachments() * TOKENS_PER_ATTACHMENT;
        for (String text : message.texts()) {
            tokens += estimate(text);
        }
        if (message.role() == Role.ASSISTANT) {
            for (Call call : message.calls()) {
                tokens += TOKENS_PER_MESSAGE + estimate(call.name()) + estimate(call.arguments());
            }
        }
        return tokens;
    }

    private long estimate(@Nullable String text) {
        if (text == null) {
            return 0;
        }
        // Encoding a long history for each request is worth its time only where a cap depends on it.
        return (isCapped ? text.getBytes(StandardCharsets.UTF_8).length : text.length()) / BYTES_PER_TOKEN;
    }
}
