/** Decides what to do with a task's call of a side effect, from the ledger's operations and the task's own state. Not API. */
@NullMarked
package dev.belay.internal.plan;

import org.jspecify.annotations.NullMarked;
