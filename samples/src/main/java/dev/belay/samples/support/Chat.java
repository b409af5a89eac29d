package dev.belay.samples.support;

import dev.belay.Belay;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.langchain4j.model.chat.ChatModel;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** The support agent with a real model. The person at the terminal is both the customer and the approver. */
final class Chat {
    private final Belay belay;
    private final PaymentService service;
    private final BufferedReader in;
    private final Terminal out;

    Chat(Belay belay, PaymentService service, BufferedReader in, Terminal out) {
        this.belay = belay;
        this.service = service;
        this.in = in;
        this.out = out;
    }

    void run(ChatModel model) throws IOException {
        SupportAgent agent = SupportAgent.create(belay, model, "terminal");
        service.paying().loseReply();
        out.line("Ask for a refund. The payment service is local, and will lose its first reply.");
        SupportAgent.RETURNS.forEach(each -> out.line("  " + each.id() + "  " + each.item() + ", " + each.price()));
        out.line("As the customer, you confirm each refund with yes or no.");
        out.line("Refunds over " + SupportAgent.APPROVAL_LIMIT
                + " then need your approval. An empty line ends the chat.");
        for (String message = ask("you> "); !message.isEmpty(); message = ask("you> ")) {
            answer(agent, message);
            for (Operation pending : belay.operations().list(OperationState.AWAITING_APPROVAL)) {
                if (!pending.awaitsConfirmation()) {
                    decide(pending);
                }
            }
            out.line("Payments at the service: " + service.payments().size());
        }
    }

    private void answer(SupportAgent agent, String message) {
        try {
            out.quote("agent> ", Objects.requireNonNullElse(agent.chat(message), ""));
        } catch (RuntimeException e) {
            out.line("The model failed: " + e);
        }
    }

    /** The question shows the ledger's arguments, which are what will run, and not the model's account of them. */
    private void decide(Operation pending) throws IOException {
        String reply =
                ask("Approve " + pending.tool() + " " + pending.arguments().orElseThrow() + "? [y/N] ");
        Outcome outcome = Set.of("y", "yes").contains(reply.toLowerCase(Locale.ROOT))
                ? belay.operations().approve(pending.id(), "terminal")
                : belay.operations().decline(pending.id(), "terminal");
        out.line(pending.tool() + ": " + outcome.status() + ", " + outcome.effect());
    }

    private String ask(String question) throws IOException {
        out.prompt(question);
        return Objects.requireNonNullElse(in.readLine(), "").strip();
    }
}
