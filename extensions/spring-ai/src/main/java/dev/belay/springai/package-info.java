/** Runs the tool calls of Spring AI's {@code ChatClient} through Belay. Start at {@link dev.belay.springai.BelayAdvisor}. */
@NullMarked
package dev.belay.springai;

import org.jspecify.annotations.NullMarked;
