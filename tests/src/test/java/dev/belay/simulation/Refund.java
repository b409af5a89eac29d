package dev.belay.simulation;

import dev.belay.Operation;

/** What a person is shown and agrees to, and what the bank is asked for. */
record Refund(int order, int amount) {
    static Refund in(String arguments) {
        return new Refund(World.numberIn(arguments, "action"), World.numberIn(arguments, "amount"));
    }

    static Refund shownBy(Operation operation) {
        return in(operation.arguments().orElseThrow());
    }

    static Refund of(Bank.Request request) {
        return new Refund(request.action(), request.amount());
    }

    String arguments() {
        return "{\"action\":" + order + ",\"amount\":" + amount + "}";
    }
}
