/** Belay's words to the end user: labels, notices and questions, in their language. Not API. */
@NullMarked
package dev.belay.internal.wording;

import org.jspecify.annotations.NullMarked;
