package dev.belay.internal.transaction;

import dev.belay.Pending;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.internal.tool.WrittenResult;
import dev.belay.spi.Invoker;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.TransactionSource;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts each transactional tool in its transaction, and each read in its session, as the tools are registered. */
public final class TransactionalTools {
    static final String MUST_BE_DONE = "is transactional, so its change must be complete when it returns. Return the"
            + " result itself, and not a future or a Pending.";

    private final @Nullable TransactionSource source;
    private final StoredValues values;
    private volatile @Nullable ToolRegistry registry;
    private @Nullable TransactionTable table;

    public TransactionalTools(@Nullable TransactionSource source, StoredValues values) {
        this.source = source;
        this.values = values;
    }

    /** The decorator goes around the transaction, so that a fault which it injects after the call comes after the commit. */
    public ToolDefinition prepare(ToolDefinition declared, Function<ToolDefinition, ToolDefinition> decorator) {
        if (declared.effect().transactional()) {
            return decorator.apply(inTransaction(declared));
        }
        ToolDefinition tool = decorator.apply(declared);
        if (tool.effect().transactional()) {
            return inTransaction(tool);
        }
        return source != null && tool.effect().isReadOnly() ? tool.withInvoker(inSession(tool, source)) : tool;
    }

    /** Takes the registered tools, and makes sure of the table. Returns null if no tool needs one. */
    public @Nullable TransactionTable open(ToolRegistry tools, boolean mayCreateTable) {
        registry = tools;
        if (table != null) {
            table.open(mayCreateTable);
        }
        return table;
    }

    private ToolDefinition inTransaction(ToolDefinition tool) {
        if (tool.reconciler().isPresent()) {
            throw refusal(
                    tool,
                    "is transactional, so Belay finds out from the database whether it committed. Remove its reconciler.");
        }
        Class<?> returned = tool.method().isPresent() ? tool.method().get().getReturnType() : Object.class;
        if (returned == Pending.class || CompletionStage.class.isAssignableFrom(returned)) {
            throw refusal(tool, MUST_BE_DONE);
        }
        if (source == null) {
            throw refusal(
                    tool,
                    "is transactional, but Belay has not been given its database. Add transactions(dataSource) to the"
                            + " builder. On Spring, have one PlatformTransactionManager, or make one @Primary.");
        }
        table = table == null ? new TransactionTable(source) : table;
        TransactionalCall call = new TransactionalCall(tool, source, table, values, result -> write(tool, result));
        return tool.withInvoker(call::invoke).withReconciler((arguments, attempt) -> call.reconcile(attempt));
    }

    private Invoker inSession(ToolDefinition read, TransactionSource sessions) {
        return (arguments, attempt) -> {
            Optional<AutoCloseable> opened = sessions.openForRead(read);
            if (opened.isEmpty()) {
                return read.invoker().invoke(arguments, attempt);
            }
            AutoCloseable session = opened.get();
            try (session) {
                Object result = read.invoker().invoke(arguments, attempt);
                return result instanceof CompletionStage<?> ? result : write(read, result);
            }
        };
    }

    private WrittenResult write(ToolDefinition tool, @Nullable Object result) {
        RegisteredTool registered = Objects.requireNonNull(registry).tool(tool.name());
        return Objects.requireNonNull(registered).write(result);
    }

    private static IllegalArgumentException refusal(ToolDefinition tool, String problem) {
        return new IllegalArgumentException("The tool '" + tool.name() + "' " + problem);
    }
}
