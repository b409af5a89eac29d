package example;

import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Writes every payment to a file, which outlives the server's process. */
class Bank {
    static final Path STATEMENT = Path.of("statement.txt");

    @Tool("Pay a bill")
    @SideEffect
    String pay(String bill) throws IOException {
        Files.writeString(STATEMENT, bill + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        return "paid";
    }
}
