/** One class for each kind of value, which checks what a caller sent and turns it into JSON with one meaning. Not API. */
@NullMarked
package dev.belay.internal.arguments.shape;

import org.jspecify.annotations.NullMarked;
