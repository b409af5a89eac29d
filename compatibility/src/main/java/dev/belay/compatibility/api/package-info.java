/** Compares today's API with the release's. {@code .ci/api} runs it. */
@NullMarked
package dev.belay.compatibility.api;

import org.jspecify.annotations.NullMarked;
