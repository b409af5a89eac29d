/** Serves guarded tools over the Model Context Protocol. Start with {@code BelayMcpServer}. */
@NullMarked
package dev.belay.mcp.server;

import org.jspecify.annotations.NullMarked;
