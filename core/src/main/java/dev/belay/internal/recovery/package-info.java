/** The background pass over operations that are due, and the callbacks that it delivers. Not API. */
@NullMarked
package dev.belay.internal.recovery;

import org.jspecify.annotations.NullMarked;
