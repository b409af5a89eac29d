/** Tasks, and the way of each call from its arguments to its outcome. Not API. */
@NullMarked
package dev.belay.internal.task;

import org.jspecify.annotations.NullMarked;
