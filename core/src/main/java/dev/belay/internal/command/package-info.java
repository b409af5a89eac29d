/** What people and programs do to an operation that exists: approve, confirm, resolve, complete or undo it. Not API. */
@NullMarked
package dev.belay.internal.command;

import org.jspecify.annotations.NullMarked;
