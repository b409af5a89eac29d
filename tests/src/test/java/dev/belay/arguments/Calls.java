package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.InputLimits;
import dev.belay.Operation;
import dev.belay.Outcome;
import dev.belay.Task;
import dev.belay.internal.arguments.Binders;
import dev.belay.internal.arguments.InvalidValue;
import dev.belay.internal.arguments.ToolBinder;
import dev.belay.internal.arguments.validation.Validators;
import dev.belay.spi.Invocation;
import dev.belay.spi.ToolDefinition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** An instance on a ledger of its own. Each call has its own task, because a task allows only two repairs. */
final class Calls implements AutoCloseable {
    final Belay belay;
    private final Path folder;
    private final Validators validators = new Validators(null);
    private final Binders binders = new Binders(InputLimits.defaults(), validators);
    private final Map<String, ToolBinder> bound = new HashMap<>();
    private final AtomicInteger conversations = new AtomicInteger();

    Calls(Object tools) {
        this(tools, builder -> builder);
    }

    Calls(Object tools, UnaryOperator<Belay.Builder> options) {
        try {
            folder = Files.createTempDirectory("belay-arguments");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        belay = options.apply(
                        Belay.builder().ledger(folder.resolve("ledger.db")).tools(tools))
                .build();
    }

    /** Lets a test write JSON with single quotes, and a quote inside a JSON string as a backtick. */
    static String json(String text) {
        return text.replace('\'', '"').replace("`", "\\\"");
    }

    Task task() {
        return belay.task(Caller.conversation("c-" + conversations.incrementAndGet()));
    }

    Outcome call(String tool, String arguments) {
        try (Task task = task()) {
            return task.call(tool, arguments == null ? null : json(arguments));
        }
    }

    /** The output of a call that must succeed. */
    String output(String tool, String arguments) {
        Outcome outcome = call(tool, arguments);
        assertThat(outcome.status()).as("%s: %s", arguments, outcome.message()).isEqualTo(Outcome.Status.SUCCEEDED);
        return outcome.output().orElse("null");
    }

    /** What the model is told about a call that must be refused. */
    String refusal(String tool, String arguments) {
        Outcome outcome = call(tool, arguments);
        assertThat(outcome.status()).as("%s: %s", arguments, outcome.output()).isEqualTo(Outcome.Status.FAILED);
        assertThat(outcome.failureClass()).contains(FailureClass.INVALID_INPUT);
        assertThat(outcome.effect()).isIn(Effect.NONE, Effect.NOT_APPLIED);
        assertThat(outcome.operationId()).isEmpty();
        return outcome.message().orElseThrow();
    }

    /** The problems of a refusal, one a line. */
    List<String> problems(String tool, String arguments) {
        return refusal(tool, arguments)
                .lines()
                .filter(line -> line.startsWith("- "))
                .map(line -> line.substring(2))
                .toList();
    }

    /** The operation that a side effect's call records. */
    Operation operation(String tool, String arguments) {
        Outcome outcome = call(tool, arguments);
        assertThat(outcome.operationId())
                .as("%s: %s", arguments, outcome.message())
                .isPresent();
        return belay.operations().get(outcome.operationId().orElseThrow()).orElseThrow();
    }

    ToolDefinition definition(String tool) {
        return belay.tools().stream()
                .filter(each -> each.name().equals(tool))
                .findAny()
                .orElseThrow();
    }

    /** The same tools under another effect. A read's arguments take a shorter way than a side effect's. */
    dev.belay.spi.ToolSet declaredAs(dev.belay.spi.ToolEffect effect) {
        return () -> belay.tools().stream()
                .map(tool -> {
                    ToolDefinition.Builder copy = ToolDefinition.builder(tool.name(), effect)
                            .description(tool.description())
                            .schema(tool.schema())
                            .returns(tool.resultType());
                    tool.parameters().forEach(copy::parameter);
                    tool.reconciler().ifPresent(copy::reconciler);
                    tool.method().ifPresent(method -> copy.method(tool.target().orElseThrow(), method));
                    tool.check().ifPresent(copy::check);
                    return copy.calling(tool.invoker());
                })
                .toList();
    }

    /** No public type shows a fingerprint, so this asks the binder. */
    String fingerprint(String tool, String arguments) {
        try {
            return bound.computeIfAbsent(tool, name -> binders.forTool(definition(name)))
                    .bind(json(arguments), new Invocation("c", null))
                    .fingerprint();
        } catch (InvalidValue e) {
            throw new AssertionError(e);
        }
    }

    /** Whether the second of two calls in one task is taken for the first. */
    boolean sameCall(String tool, String first, String second) {
        try (Task task = task()) {
            Outcome original = task.call(tool, json(first));
            assertThat(original.status())
                    .as("%s: %s", first, original.message())
                    .isEqualTo(Outcome.Status.SUCCEEDED);
            Outcome again = task.call(tool, json(second));
            assertThat(again.isDone()).as("%s: %s", second, again.message()).isTrue();
            return again.status() == Outcome.Status.ALREADY_DONE;
        }
    }

    @Override
    public void close() throws IOException {
        belay.close();
        validators.close();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
