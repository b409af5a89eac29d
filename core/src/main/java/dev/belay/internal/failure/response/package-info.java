/** What an HTTP error response means, whichever client received it. Not API. */
@NullMarked
package dev.belay.internal.failure.response;

import org.jspecify.annotations.NullMarked;
