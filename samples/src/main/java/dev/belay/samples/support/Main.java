package dev.belay.samples.support;

import dev.belay.Belay;
import dev.langchain4j.model.chat.ChatModel;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Tells the scripted story or, with {@code -Dmodel=PROVIDER:NAME}, chats through a real model. */
public final class Main {
    private Main() {}

    /** The one argument is a directory. Each run gets a new ledger in it, as the service's books start empty too. */
    public static void main(String[] args) throws IOException {
        Optional<ChatModel> model =
                Optional.ofNullable(System.getProperty("model")).map(choice -> Models.named(choice, System.getenv()));
        Path ledger = Files.createTempDirectory(Path.of(args[0]), "ledger").resolve("belay.db");
        Charset charset = Charset.forName(System.getProperty("native.encoding"));
        Terminal out = new Terminal(new PrintWriter(System.out, false, charset));
        Belay.Builder builder = Belay.builder().ledger(ledger);

        try (PaymentService service = PaymentService.honouringKeys();
                Belay belay = (model.isPresent()
                                ? SupportAgent.configureForChat(builder, service.client())
                                : SupportAgent.configure(builder, service.client()))
                        .build()) {
            if (model.isPresent()) {
                BufferedReader in = new BufferedReader(new InputStreamReader(System.in, charset));
                new Chat(belay, service, in, out).run(model.get());
            } else {
                new Story(belay, service, out).tell();
            }
        }
    }
}
