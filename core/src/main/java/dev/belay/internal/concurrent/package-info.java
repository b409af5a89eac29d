/** Threads, real time and background jobs. Not API. */
@NullMarked
package dev.belay.internal.concurrent;

import org.jspecify.annotations.NullMarked;
