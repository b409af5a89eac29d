/** Wires the other packages together, and starts and stops them. Not API. */
@NullMarked
package dev.belay.internal.runtime;

import org.jspecify.annotations.NullMarked;
