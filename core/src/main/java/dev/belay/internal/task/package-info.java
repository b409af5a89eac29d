/** Tasks, and how each of their calls gets from its arguments to its outcome. Not API. */
@NullMarked
package dev.belay.internal.task;

import org.jspecify.annotations.NullMarked;
