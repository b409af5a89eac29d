/** The recorded airline conversations, and Belay's notes as a scripted model reads them. */
@NullMarked
package dev.belay.benchmarks.recording;

import org.jspecify.annotations.NullMarked;
