package dev.belay.internal.execution;

import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.operation.StoredOperation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a task's plan rests on. The run's first write is made only if none of it has changed.
 *
 * @param replaced the unapplied operation that gives way
 * @param arguments those of a new operation, which have just been bound, validated and authorized
 */
public record Precondition(
        List<Guard> guards,
        @Nullable StoredOperation replaced,
        @Nullable Arguments arguments) {}
