/** Runs an operation: approval, attempts and reconciliation, for a task, an operator or recovery. Not API. */
@NullMarked
package dev.belay.internal.execution;

import org.jspecify.annotations.NullMarked;
