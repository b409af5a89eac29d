package dev.belay.internal.tool;

import dev.belay.internal.attempt.AttemptResult;

/** What an invoker returns in place of a result that it had to check and write out while a transaction or a session was open. */
public record WrittenResult(AttemptResult.Returned returned) {}
