/** Decides what a failed attempt proves: which classifier answers, and how far its answer is trusted. Not API. */
@NullMarked
package dev.belay.internal.failure;

import org.jspecify.annotations.NullMarked;
