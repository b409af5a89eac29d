/** What an adapter for an agent framework calls. See {@code docs/adapters.md}. */
@NullMarked
package dev.belay.spi.agent;

import org.jspecify.annotations.NullMarked;
