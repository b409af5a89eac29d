/** Ceilings on the amounts and counts of operations. Not API. */
@NullMarked
package dev.belay.internal.cap;

import org.jspecify.annotations.NullMarked;
