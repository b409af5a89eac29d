/** Runs application code under admission, a deadline and retries. It knows nothing of operations. Not API. */
@NullMarked
package dev.belay.internal.attempt;

import org.jspecify.annotations.NullMarked;
