/**
 * The tests that every adapter must pass. Extend {@link dev.belay.testkit.conformance.AgentConformance} if yours drives a
 * model, or {@link dev.belay.testkit.conformance.ServerConformance} if it only serves tools. Neither needs LangChain4j.
 */
@NullMarked
package dev.belay.testkit.conformance;

import org.jspecify.annotations.NullMarked;
