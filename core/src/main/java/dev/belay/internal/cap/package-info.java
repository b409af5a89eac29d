/** Ceilings on the amounts and counts of operations. */
@NullMarked
package dev.belay.internal.cap;

import org.jspecify.annotations.NullMarked;
