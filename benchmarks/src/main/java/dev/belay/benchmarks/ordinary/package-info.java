/** Recorded conversations with no fault at all: what Belay costs beside plain LangChain4j. */
@NullMarked
package dev.belay.benchmarks.ordinary;

import org.jspecify.annotations.NullMarked;
