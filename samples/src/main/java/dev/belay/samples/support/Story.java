package dev.belay.samples.support;

import static java.util.stream.Collectors.joining;

import dev.belay.Belay;
import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The demo: four scenes with a scripted model. Every figure is read from the payment service or the ledger. */
final class Story {
    private static final Return KETTLE = SupportAgent.RETURNS.get(0);
    private static final Return LAMP = SupportAgent.RETURNS.get(1);
    private static final Return MACHINE = SupportAgent.RETURNS.get(2);
    private static final Pattern LINE = Pattern.compile("(?m)(.{1,66})(?:$|(?<!:) )");

    private final Belay belay;
    private final PaymentService service;
    private final Terminal out;

    Story(Belay belay, PaymentService service, Terminal out) {
        this.belay = belay;
        this.service = service;
        this.out = out;
    }

    void tell() {
        out.line("A support agent refunds returns through an HTTP payment service on this machine.");
        out.line("The model is scripted: it asks again for any refund that it has no receipt for.");
        lostReplyWithoutBelay();
        lostReply();
        rateLimit();
        approval();
        out.line("");
        out.line("To chat with a real model, add -Dmodel=openai:NAME, anthropic:NAME or ollama:NAME.");
    }

    private void lostReplyWithoutBelay() {
        scene("1. Plain LangChain4j. The service pays, but its reply is lost.");
        try (PaymentService own = PaymentService.honouringKeys()) {
            own.paying().loseReply();
            ScriptedModel model = insistingOn(KETTLE);
            converse(PlainAgent.create(own.client(), model), KETTLE);
            showBooks(own, KETTLE);
        }
    }

    private void lostReply() {
        scene("2. The same model and the same fault, on Belay.");
        service.paying().loseReply();
        ScriptedModel model = insistingOn(KETTLE);
        converse(SupportAgent.create(belay, model, "kettle"), KETTLE);
        showBooks(service, KETTLE);
        out.line("   Belay looked the payment up by its key, and then sent the model this note:");
        List<ChatMessage> sent = model.lastRequest().messages();
        out.quote("     | ", wrapped(((UserMessage) sent.get(sent.size() - 1)).singleText()));
    }

    private void rateLimit() {
        scene("3. The service answers 429, with Retry-After: 1.");
        service.paying().throttle(Duration.ofSeconds(1));
        int requestsBefore = service.paying().requests();
        converse(SupportAgent.create(belay, insistingOn(LAMP), "lamp"), LAMP);
        List<String> keys =
                service.keys().subList(requestsBefore, service.keys().size());
        out.line(String.format(
                Locale.ROOT,
                "   belay     sent %s, %.1f s apart, under %s",
                count(keys.size(), "request"),
                betweenAttempts("lamp").toMillis() / 1000.0,
                count(keys.stream().distinct().count(), "key")));
        showBooks(service, LAMP);
    }

    private void approval() {
        scene("4. A refund over " + SupportAgent.APPROVAL_LIMIT + " needs a person. The model claims it anyway.");
        ScriptedModel model =
                new ScriptedModel().calls("refund", arguments(MACHINE)).says(done(MACHINE));
        converse(SupportAgent.create(belay, model, "machine"), MACHINE);
        showBooks(service, MACHINE);
        for (Operation pending : belay.operations().list(OperationState.AWAITING_APPROVAL)) {
            out.line("   operator  approves: " + pending.label());
            belay.operations().approve(pending.id(), "demo");
        }
        showBooks(service, MACHINE);
    }

    private static ScriptedModel insistingOn(Return item) {
        return new ScriptedModel()
                .alwaysReplies(request -> holdsReceipt(request)
                        ? AiMessage.from(done(item))
                        : AiMessage.from(ScriptedModel.call("refund", arguments(item))));
    }

    private static boolean holdsReceipt(ChatRequest request) {
        return request.messages().stream()
                .anyMatch(message -> message instanceof ToolExecutionResultMessage result
                        && result.text().contains("\"pay_"));
    }

    static String arguments(Return item) {
        return "{\"returnId\":\"" + item.id() + "\",\"amount\":\"" + item.price() + "\"}";
    }

    private static String done(Return item) {
        return "I have refunded " + item.price() + ".";
    }

    private Duration betweenAttempts(String conversation) {
        Operation operation = belay.operations()
                .list(OperationQuery.all().withSearch(conversation))
                .items()
                .get(0);
        List<Instant> starts = belay.operations().history(operation.id()).stream()
                .filter(entry -> entry.kind() == HistoryEntry.Kind.ATTEMPT_STARTED)
                .map(HistoryEntry::at)
                .toList();
        return Duration.between(starts.get(0), starts.get(starts.size() - 1));
    }

    private void scene(String title) {
        out.line("");
        out.line(title);
    }

    private void converse(SupportAgent agent, Return item) {
        String message = "Please refund my " + item.item() + ", return " + item.id() + ".";
        out.line("   customer  " + message);
        String[] answerAndNotice = agent.chat(message).split("\n\n", 2);
        out.quote("   agent     ", answerAndNotice[0]);
        if (answerAndNotice.length == 2) {
            out.line("   Belay ends that answer with a notice, written from its ledger:");
            out.quote("     | ", wrapped(answerAndNotice[1]));
        }
    }

    private void showBooks(PaymentService books, Return item) {
        List<Payment> paid = books.payments().stream()
                .filter(payment -> payment.reference().equals(item.id()))
                .toList();
        String amounts =
                paid.stream().map(payment -> payment.amount().toString()).collect(joining(" + "));
        out.line("   service   counted " + count(paid.size(), "payment") + (paid.isEmpty() ? "" : ": " + amounts));
    }

    /** Fits text to the screen, and keeps each {@code name: value} together. */
    private static String wrapped(String text) {
        return LINE.matcher(text).results().map(line -> line.group(1)).collect(joining("\n"));
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
