package dev.belay.benchmarks.wide;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.langchain4j.ToolSets;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.UserMessage;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An application of many tool classes: compiling it, starting it, and a turn in which all its tools are offered. */
public final class ManyTools {
    private static final int FEW = 20;
    private static final int MANY = 10 * FEW;
    private static final int LAUNCHES = 5;
    private static final String SOURCE = """
            package app;

            import dev.belay.annotations.*;
            import dev.langchain4j.agent.tool.*;
            import jakarta.validation.Valid;
            import jakarta.validation.constraints.*;

            public class Desk# {
                public record Line(@NotBlank String sku, @Positive java.math.BigDecimal price) {}

                public record Receipt(String id, int lines) {}

                @Tool("Place an order at desk #")
                @SideEffect
                public Receipt order#(@P("The order's id") @NotBlank String id, java.util.List<@Valid Line> lines) {
                    return new Receipt(id, lines.size());
                }
            }
            """;

    private ManyTools() {}

    static void run(Path scratch) throws Exception {
        Table.row(
                "`javac` with no processor, %s tool classes",
                FEW, compile(scratch, FEW, false), compile(scratch, MANY, false));
        Table.row(
                "`javac` with the processor, %s tool classes",
                FEW, compile(scratch, FEW, true), compile(scratch, MANY, true));
        List<Cost> few = launches(scratch, FEW);
        List<Cost> many = launches(scratch, MANY);
        Table.row("From launch to the first answer, %s tools", FEW, few.get(0), many.get(0));
        Table.row("The same on plain LangChain4j, %s tools", FEW, few.get(1), many.get(1));
        Table.compare(
                "A turn that offers %s tools",
                FEW, tools -> {
                    try (Application application = new Application(scratch, tools)) {
                        return Cost.typical(application::turn);
                    }
                });
    }

    private static Cost compile(Path scratch, int tools, boolean processed) throws Exception {
        Path sources = Files.createTempDirectory(scratch, "sources");
        Path classes = scratch.resolve("classes-" + tools);
        List<String> arguments = new ArrayList<>(List.of("-parameters", "-d", classes.toString()));
        arguments.addAll(
                processed ? List.of("-processor", "dev.belay.processor.BelayProcessor") : List.of("-proc:none"));
        for (int i = 0; i < tools; i++) {
            Path source = sources.resolve("Desk" + i + ".java");
            arguments.add(Files.writeString(source, SOURCE.replace("#", Integer.toString(i)))
                    .toString());
        }
        Cost cost = Jvm.cost(scratch.resolve("output"), "com.sun.tools.javac.Main", arguments);
        Wide.expect(processed, Files.exists(classes.resolve("app/BelayDesk" + (tools - 1) + ".class")));
        return cost;
    }

    /** The median launch with Belay and without, which take turns. */
    private static List<Cost> launches(Path scratch, int tools) throws Exception {
        List<String> arguments = List.of(scratch.toString(), Integer.toString(tools));
        List<Cost> guarded = new ArrayList<>();
        List<Cost> plain = new ArrayList<>();
        for (int i = 0; i < LAUNCHES; i++) {
            guarded.add(Jvm.cost(scratch.resolve("output"), ManyTools.class.getName(), arguments));
            plain.add(Jvm.cost(scratch.resolve("output"), Plain.class.getName(), arguments));
        }
        return List.of(Cost.median(guarded), Cost.median(plain));
    }

    private static URLClassLoader loader(Path scratch, int tools) throws IOException {
        return new URLClassLoader(
                new URL[] {scratch.resolve("classes-" + tools).toUri().toURL()});
    }

    private static Object[] desks(ClassLoader loader, int tools) throws ReflectiveOperationException {
        Object[] desks = new Object[tools];
        for (int i = 0; i < tools; i++) {
            desks[i] = loader.loadClass("app.Desk" + i).getConstructor().newInstance();
        }
        return desks;
    }

    private static Puppet model() {
        String arguments = "{\"id\":\"1\",\"lines\":[{\"sku\":\"tea\",\"price\":2}]}";
        return new Puppet(tool -> List.of(ScriptedModel.call(tool, arguments)), "Done.");
    }

    /** Takes the directory of the compiled tools, and their number. It starts the application, and takes one turn. */
    public static void main(String[] arguments) throws Exception {
        try (Application application = new Application(Path.of(arguments[0]), Integer.parseInt(arguments[1]))) {
            application.turn();
        }
    }

    /** The same tools and turn on LangChain4j alone, which validates nothing and keeps no record. */
    public static final class Plain {
        interface Clerk {
            Result<String> ask(@MemoryId String conversation, @UserMessage String question);
        }

        private Plain() {}

        /** Takes the arguments of {@link ManyTools#main}. */
        public static void main(String[] arguments) throws Exception {
            int tools = Integer.parseInt(arguments[1]);
            try (URLClassLoader loader = loader(Path.of(arguments[0]), tools)) {
                Result<String> answer = AiServices.builder(Clerk.class)
                        .chatModel(model())
                        .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(10))
                        .tools(ToolSets.unguarded(desks(loader, tools)))
                        .build()
                        .ask("c-0", "order1");
                Wide.expect("Done.", answer.content());
                Wide.expect(
                        "{\"id\":\"1\",\"lines\":1}",
                        answer.toolExecutions().get(0).result().replaceAll("\\s", ""));
            }
        }
    }

    private static final class Application implements AutoCloseable {
        private final URLClassLoader loader;
        private final Belay belay;
        private final Assistant assistant;
        private int turns;

        Application(Path scratch, int tools) throws IOException, ReflectiveOperationException {
            loader = loader(scratch, tools);
            belay = Database.sqlite(scratch).belay().tools(desks(loader, tools)).build();
            assistant = model().assistant(belay, 10);
        }

        /** Had the call not succeeded, the answer would end with a notice. */
        void turn() {
            Caller caller = Caller.conversation("c-" + turns++);
            Wide.expect(
                    "Done.",
                    assistant.blocking(caller, "order" + turns % belay.tools().size()));
            assistant.evictChatMemory(caller);
        }

        @Override
        public void close() throws IOException {
            belay.close();
            loader.close();
        }
    }
}
