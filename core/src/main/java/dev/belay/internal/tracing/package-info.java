/** Passes events to listeners, and keeps spans. Not API. */
@NullMarked
package dev.belay.internal.tracing;

import org.jspecify.annotations.NullMarked;
